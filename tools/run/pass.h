// One run of a graph, from its readers to its writers.

#ifndef WEFT_TOOLS_RUN_PASS_H_
#define WEFT_TOOLS_RUN_PASS_H_

#include <memory>
#include <string>
#include <vector>

#include "weft/tools/run/command_graph.h"
#include "weft/tools/run/feeder.h"
#include "weft/tools/terminal/watcher.h"

namespace weft::internal {

// Open the inputs, add a writer for each output in order, and then Start, Feed and Finish. It is
// left to the caller to commit files().
class Pass {
 public:
  // An interruption of `watcher` ends the inputs. Both must outlive the pass.
  Pass(CommandGraph& graph, const Watcher& watcher, bool drops_sound);
  // Cancels the run, unless it has ended.
  ~Pass();

  RunFiles& files() { return *files_; }
  const Feeder& feeder() const { return feeder_; }
  const std::vector<std::shared_ptr<PacketWriter>>& writers() const { return writers_; }

  absl::Status OpenInput(const StreamFile& input, const ReadOptions& options);
  // `options` need say nothing of the video's source or the stream's type.
  absl::Status OpenOutput(const StreamFile& output, WriteOptions options);
  void AddWriter(std::shared_ptr<PacketWriter> writer) { writers_.push_back(std::move(writer)); }

  // It sets the options that depend on the inputs.
  absl::Status Start(const RunServices& services, GraphOptions options);
  // Until the run has ended. It calls `on_event` for each event that it has read.
  absl::Status Feed(absl::FunctionRef<void()> on_event);
  // Completes the outputs. If the pass is_partial(), it drops the writers that have nothing.
  absl::Status Finish();
  // For a pass that has failed: completes what outputs it can, and gives them partial names.
  absl::Status Salvage();

  bool was_stopped() const { return was_stopped_; }
  bool is_partial() const { return was_stopped_ && files_->is_cut_short(); }
  // Of the readers and the writers, and of what the graph has lost.
  std::vector<std::string> Warnings() const;

 private:
  std::shared_ptr<VideoSource> VideoBehind(const std::string& stream) const;
  absl::Status NoteSideFiles();
  absl::Status Wait();

  CommandGraph& loaded_;
  CalculatorGraph& graph_ = loaded_.graph();
  const Watcher& watcher_;
  const std::shared_ptr<RunFiles> files_;
  Feeder feeder_{graph_};
  std::vector<std::shared_ptr<PacketWriter>> writers_;
  std::shared_ptr<Gpu> gpu_;  // From Start on.
  bool was_stopped_ = false;
  bool has_finished_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_PASS_H_
