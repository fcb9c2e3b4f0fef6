// A fixture for the framework's own tests: graphs of nodes whose behaviour the test writes inline.

#ifndef WEFT_FRAMEWORK_TESTING_SCRIPTED_GRAPH_H_
#define WEFT_FRAMEWORK_TESTING_SCRIPTED_GRAPH_H_

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "weft/framework/calculator.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/mutex.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {

using Strings = std::vector<std::string>;

// Long enough for a loaded machine; passing it means a hang.
inline constexpr std::chrono::seconds kPatience{60};

// What a node of the calculator "Scripted" does. Its ports take any type. By default it has no
// offset and forwards each input to the output of the same id.
struct Script {
  using Step = std::function<absl::Status(CalculatorContext*)>;

  std::function<void(CalculatorContract*)> contract;
  Step open;
  Step process;
  Step close;
};

Packet IntAt(int64_t timestamp);  // Holds the timestamp as an int.
void ZeroOffset(CalculatorContract* cc);
absl::Status Forward(CalculatorContext* cc);
absl::Status EmitNothing(CalculatorContext* cc);
// For a source: IntAt(0) to IntAt(count - 1).
Script::Step CountTo(int64_t count);

// "7@3" for an int, and "-@3" for an empty packet.
std::string Show(const Packet& packet);

// Rewrites lines such as "join: a B:b $side -> out | max_in_flight: 2" as Scripted nodes. Other
// lines stay as they are.
std::string ExpandShorthand(const std::string& text);

class ScriptedGraphTest : public ::testing::Test {
 protected:
  ScriptedGraphTest();
  ~ScriptedGraphTest() override;

  // By node name. Set them before Load.
  static Script& script(const std::string& node);

  absl::Status Load(const std::string& text);
  // Loads, observes `streams` and starts.
  absl::Status Start(const std::string& text, const Strings& streams = {},
                     const PacketMap& side_packets = {});
  absl::Status Observe(const std::string& stream, bool with_bounds = false);

  absl::Status Add(const std::string& stream, std::initializer_list<int64_t> timestamps);
  absl::Status Bound(const std::string& stream, int64_t bound);
  absl::Status Idle() { return graph_->WaitUntilIdle(kPatience); }
  absl::Status Done() { return graph_->WaitUntilDone(kPatience); }
  absl::Status CloseAndWait();

  // Thread-safe records, under any key. Observe notes each packet under its stream's name.
  void Note(const std::string& key, std::string entry);
  Strings Noted(const std::string& key);
  Strings TakeNoted(const std::string& key);  // Also forgets them.
  // A step that notes `entry` and then does `then`.
  Script::Step Noting(const std::string& key, const std::string& entry,
                      const Script::Step& then = EmitNothing);
  // A step that notes "<input timestamp>: <each input>".
  Script::Step NotingInputs(const std::string& key);

  GraphOptions options_{.threads = 1};
  internal::Mutex mutex_;
  std::map<std::string, Strings> notes_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<CalculatorGraph> graph_ = std::make_unique<CalculatorGraph>();
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TESTING_SCRIPTED_GRAPH_H_
