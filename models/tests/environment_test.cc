// When Weft changes the process's environment, which is unsafe beside other threads that use it.

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "weft/models/onnxruntime/onnx_model.h"

namespace weft::internal {
namespace {

constexpr char kTelemetry[] = "ORT_DISABLE_TELEMETRY";

std::vector<std::string> Environment() noexcept {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

// The priority puts this before every ordinary static initialiser, and so before Weft's.
[[gnu::init_priority(101)]] const std::vector<std::string> kBeforeInitialisers = Environment();

// There is no engine to find, so what this changes is changed before an engine could start.
void TryToLoadOnnxRuntime() {
  EXPECT_EQ(LoadOnOnnxRuntime({}, 1).status().code(), absl::StatusCode::kFailedPrecondition);
}

class EnvironmentTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    at_start_ = Environment();
    setenv("WEFT_ENGINE_DIR", "/nonexistent", 1);
  }

  static inline std::vector<std::string> at_start_;
};

TEST_F(EnvironmentTest, LinkingTheEnginesChangesNothing) {
  EXPECT_THAT(at_start_, testing::UnorderedElementsAreArray(kBeforeInitialisers));
}

TEST_F(EnvironmentTest, TelemetryIsTurnedOffBeforeOnnxRuntimeLoads) {
  unsetenv(kTelemetry);
  TryToLoadOnnxRuntime();
  EXPECT_STREQ(std::getenv(kTelemetry), "1");

  setenv(kTelemetry, "0", 1);
  TryToLoadOnnxRuntime();
  EXPECT_STREQ(std::getenv(kTelemetry), "1");
}

TEST_F(EnvironmentTest, NothingChangesIfTheProgramHasTurnedTelemetryOff) {
  // The environment points into this very string until something sets the variable again.
  static char entry[] = "ORT_DISABLE_TELEMETRY=1";
  putenv(entry);
  const char* const value = std::getenv(kTelemetry);
  TryToLoadOnnxRuntime();
  EXPECT_EQ(std::getenv(kTelemetry), value);
}

}  // namespace
}  // namespace weft::internal
