#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "weft/framework/resources.h"
#include "weft/models/cores/crowd.h"
#include "weft/models/cores/thread_chooser.h"
#include "weft/models/cores/threaded_model.h"
#include "weft/models/litert/litert_model.h"

namespace weft::internal {
namespace {

TEST(CrowdTest, RunsThatOverlapShareTheCores) {
  Crowd crowd(4);
  std::deque<Crowd::Member> runs;
  for (const int share : {4, 2, 1, 1, 1}) EXPECT_EQ(runs.emplace_back(crowd).share(), share);
}

TEST(CrowdTest, FixedThreadsAreLeftTheirCores) {
  Crowd crowd(16);
  const Crowd::Member fixed(crowd, 7);
  EXPECT_EQ(Crowd::Member(crowd).share(), 2);
}

TEST(CrowdTest, RoomIsLeftForAWhileAfterTheOthersHaveGone) {
  for (const int earlier_runs : {0, 1, Crowd::kMemory - 2, Crowd::kMemory - 1}) {
    Crowd crowd(16);
    for (int i = 0; i < earlier_runs; ++i) ASSERT_EQ(Crowd::Member(crowd).share(), 16);
    ASSERT_EQ(Crowd::Member(crowd, 4).share(), 4);
    for (int i = 0; i < Crowd::kMemory; ++i) ASSERT_EQ(Crowd::Member(crowd).share(), 4);
    for (int i = 0; i < Crowd::kMemory; ++i) ASSERT_GE(Crowd::Member(crowd).share(), 4);
    EXPECT_EQ(Crowd::Member(crowd).share(), 16);
  }
}

class ThreadChooserTest : public testing::Test {
 protected:
  using Machine = std::function<double(int threads)>;  // Gives a run's milliseconds.
  using Counts = std::map<int, int>;                   // Of runs, by their threads.

  static Machine Idle(double ms_alone) {
    return [=](int threads) { return ms_alone / threads; };
  }
  // Threads beyond its free cores wait for each other.
  static Machine WithFreeCores(int cores) {
    return [=](int threads) { return threads <= cores ? 20.0 / threads : 25; };
  }

  Counts Simulate(int runs, const Machine& machine, int cores = 16) {
    Counts counts;
    for (int i = 0; i < runs; ++i) {
      chooser_.NoteOverlap(1);
      const int threads = chooser_.Choose(cores);
      chooser_.NoteRun(threads, ThreadChooser::Time(machine(threads)));
      ++counts[threads];
    }
    return counts;
  }

  ThreadChooser chooser_;
};

TEST_F(ThreadChooserTest, ALargeModelTakesWhatItIsOffered) {
  EXPECT_EQ(Simulate(1000, Idle(20)), (Counts{{1, 3}, {8, 997}}));
  EXPECT_EQ(chooser_.Choose(6), 4);
  EXPECT_EQ(chooser_.Choose(2), 2);
  EXPECT_EQ(chooser_.Choose(1), 1);
}

TEST_F(ThreadChooserTest, ASmallModelKeepsToOneThreadThoughItsFirstRunIsSlow) {
  Simulate(1, Idle(50));
  EXPECT_EQ(Simulate(1000, Idle(0.6)), (Counts{{1, 1000}}));
}

TEST_F(ThreadChooserTest, ThreadsFollowTheWork) {
  EXPECT_EQ(Simulate(100, Idle(1.5)), (Counts{{1, 3}, {2, 97}}));
}

TEST_F(ThreadChooserTest, AFloodedModelKeepsToOneThreadForAWhile) {
  Simulate(10, Idle(20));
  chooser_.NoteOverlap(2);
  EXPECT_EQ(chooser_.Choose(16), 8);
  chooser_.NoteOverlap(3);
  EXPECT_EQ(Simulate(1000, Idle(20)), (Counts{{1, 1000}}));
  Simulate(100, Idle(20));
  EXPECT_EQ(chooser_.Choose(16), 8);
}

TEST_F(ThreadChooserTest, AnInterruptedRunChangesNothing) {
  for (int i = 0; i < 10; ++i) {
    Simulate(50, Idle(20));
    Simulate(1, [](int) { return 60; });
    EXPECT_EQ(chooser_.Choose(16), 8);
  }
}

TEST_F(ThreadChooserTest, ItSettlesOnTheCoresThatAreFree) {
  for (const int cores : {4, 2, 1})
    EXPECT_GT(Simulate(20'000, WithFreeCores(cores))[cores], 19'800) << cores;
}

TEST_F(ThreadChooserTest, ItGivesCoresUpSoonAndTakesThemAgain) {
  Simulate(100, Idle(20));
  Simulate(30, WithFreeCores(1));
  EXPECT_EQ(chooser_.Choose(16), 1);
  Simulate(2000, Idle(20));
  EXPECT_EQ(chooser_.Choose(16), 8);
}

TEST_F(ThreadChooserTest, OldFailuresAreForgiven) {
  Simulate(20'000, WithFreeCores(1));
  Simulate(30'000, Idle(20));
  Simulate(8, WithFreeCores(4));
  EXPECT_EQ(chooser_.Choose(16), 4);
  Simulate(200, Idle(20));
  EXPECT_EQ(chooser_.Choose(16), 8);
}

// An engine whose runs take 20 ms on one thread, by a clock of its own.
class ThreadedModelTest : public testing::Test {
 protected:
  using Loads = std::vector<int>;  // The threads of each.

  class Fake : public Model {
   public:
    Fake(ThreadedModelTest& test, int threads) : test_(test), threads_(threads) {}

    const Signature& signature() const override { return test_.signature_; }

    absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> /*inputs*/) override {
      test_.clock_ += std::chrono::microseconds(20'000 / threads_);
      test_.last_threads_ = threads_;
      if (const auto interlude = std::exchange(test_.during_next_run_, nullptr)) interlude();
      Tensor output(test_.output_type_, {1});
      output.GetCpuWriteView().buffer<uint32_t>()[0] = threads_ > test_.most_exact_threads_;
      return std::vector{output};
    }

   private:
    ThreadedModelTest& test_;
    const int threads_;
  };

  void Load(int threads = kIdleCores) {
    const auto load = [this](int count) -> absl::StatusOr<std::unique_ptr<Model>> {
      loads_.push_back(count);
      if (file_is_gone_) return absl::NotFoundError("");
      return std::make_unique<Fake>(*this, count);
    };
    model_ = LoadWithThreads(load, threads, crowd_, [this] { return clock_; }).value();
  }

  // Gives the threads of the last run.
  int RunModel(int runs, int64_t input_size = 1) {
    Tensor input(ElementType::kFloat32, {input_size});
    std::ranges::fill(input.GetCpuWriteView().elements<float>(), 1.0f);
    for (int i = 0; i < runs; ++i)
      EXPECT_EQ(model_->Run({&input, 1}).value().at(0).GetCpuReadView().buffer<uint32_t>()[0], 0U);
    return last_threads_;
  }

  Crowd crowd_{8};
  Model::Signature signature_ = {.inputs = {{}}};
  ElementType output_type_ = ElementType::kFloat32;
  int most_exact_threads_ = 8;
  bool file_is_gone_ = false;
  std::function<void()> during_next_run_;
  Loads loads_;

 private:
  std::chrono::steady_clock::time_point clock_;
  int last_threads_ = 0;
  std::unique_ptr<Model> model_;
};

TEST_F(ThreadedModelTest, ItTakesTheCoresThatOthersLeave) {
  Load();
  EXPECT_EQ(RunModel(3), 1);
  EXPECT_EQ(RunModel(10), 8);
  {
    const Crowd::Member other(crowd_);
    EXPECT_EQ(RunModel(10), 4);
  }
  EXPECT_EQ(RunModel(300), 8);
  EXPECT_EQ(loads_, (Loads{1, 8, 4, 8}));
}

TEST_F(ThreadedModelTest, RunsThatPileUpGetOneThreadEach) {
  Load();
  EXPECT_EQ(RunModel(10), 8);
  during_next_run_ = [this] {
    EXPECT_EQ(RunModel(1), 4);
    during_next_run_ = [this] { EXPECT_EQ(RunModel(1), 1); };
    RunModel(1);
  };
  EXPECT_EQ(RunModel(500), 1);
}

TEST_F(ThreadedModelTest, ANumberThatIsAskedForHoldsAndIsLeftItsCores) {
  Load(3);
  during_next_run_ = [this] { EXPECT_EQ(Crowd::Member(crowd_).share(), 2); };
  EXPECT_EQ(RunModel(10), 3);
  EXPECT_EQ(loads_, Loads{3});
}

TEST_F(ThreadedModelTest, AModelWithStateIsNeverLoadedAgain) {
  signature_.keeps_state = true;
  Load();
  RunModel(10);
  EXPECT_EQ(loads_, Loads{1});
}

TEST_F(ThreadedModelTest, ThreadsThatChangeTheResultsAreNotUsed) {
  most_exact_threads_ = 1;
  Load();
  EXPECT_EQ(RunModel(300), 1);
  EXPECT_EQ(loads_, (Loads{1, 8}));
}

TEST_F(ThreadedModelTest, IndicesAreNoEvidenceOfEqualResults) {
  output_type_ = ElementType::kInt32;
  Load();
  EXPECT_EQ(RunModel(10), 1);
}

TEST_F(ThreadedModelTest, AnotherShapeGetsOneThread) {
  Load();
  EXPECT_EQ(RunModel(10), 8);
  EXPECT_EQ(RunModel(1, /*input_size=*/2), 1);
  EXPECT_EQ(RunModel(10), 1);
}

TEST_F(ThreadedModelTest, ItCarriesOnIfItsFileHasGone) {
  Load();
  RunModel(10);
  file_is_gone_ = true;
  const Crowd::Member other(crowd_);
  EXPECT_EQ(RunModel(10), 8);
  EXPECT_EQ(loads_, (Loads{1, 8, 4, 1}));
}

// Else MediaPipe's models would keep to one thread.
TEST(LiteRtThreadsTest, ResultsAreTheSameToTheBit) {
  const char* const downloads = std::getenv("WEFT_DOWNLOADS");
  ASSERT_NE(downloads, nullptr);
  const std::string cache = downloads;
  setenv("WEFT_ENGINE_DIR", (cache + "/engines").c_str(), 1);
  const std::shared_ptr<Resource> file = CreateDefaultResources(cache + "/models/mediapipe/modules")
                                             ->Get("selfie_segmentation/selfie_segmentation.tflite")
                                             .value();
  Tensor input(ElementType::kFloat32, {1, 256, 256, 3});
  float angle = 0;
  std::ranges::generate(input.GetCpuWriteView().elements<float>(),
                        [&] { return std::abs(std::sin(angle += 0.7f)); });

  std::vector<float> expected;
  for (const int threads : {1, 2, 8, kIdleCores}) {
    const auto model = LoadOnLiteRt({file->ToStringView(), file}, threads).value();
    for (int run = 0; run < 6; ++run) {
      const auto mask = model->Run({&input, 1}).value().at(0).GetCpuReadView();
      const auto elements = mask.elements<float>();
      if (expected.empty()) expected.assign(elements.begin(), elements.end());
      EXPECT_TRUE(std::ranges::equal(elements, expected)) << threads << " threads, run " << run;
    }
  }
  EXPECT_LT(std::ranges::min(expected), std::ranges::max(expected));
}

}  // namespace
}  // namespace weft::internal
