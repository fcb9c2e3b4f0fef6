// Drives a calculator of result messages, with its packets written and read as text.

#ifndef WEFT_CALCULATORS_TESTS_NODE_UNDER_TEST_H_
#define WEFT_CALCULATORS_TESTS_NODE_UNDER_TEST_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weft/framework/testing/harness.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {

// Of the message mediapipe.<type>.
Packet One(const std::string& type, const std::string& text);
Packet Many(const std::string& type, const std::vector<std::string>& texts);
// Each has the first few of x, y, z, visibility and presence.
Packet Landmarks(const std::vector<std::vector<float>>& points,
                 const char* type = "NormalizedLandmarkList");
Packet Tensors(const std::vector<float>& values, std::vector<int64_t> shape = {});
inline Packet SizePacket(int width, int height) {
  return MakePacket<std::pair<int, int>>(width, height);
}

class NodeUnderTest {
 public:
  // A tag may come several times. An empty packet only moves the bound.
  using Inputs = std::vector<std::pair<const char*, Packet>>;

  // `options` is the text of mediapipe.<options_of>CalculatorOptions, by default its own.
  NodeUnderTest(const std::string& calculator, const char* output, const std::string& options = "",
                const std::string& options_of = "");

  // The first call's inputs are the node's ports. Gives the error, "nothing", or what was sent.
  // Numbers have four decimals, and landmarks read as "(x y z)".
  std::string operator()(const Inputs& inputs, int64_t time = 0);

 private:
  std::string text_;
  const char* output_;
  std::unique_ptr<Harness<>> harness_;
};

}  // namespace weft

#endif  // WEFT_CALCULATORS_TESTS_NODE_UNDER_TEST_H_
