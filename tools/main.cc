// The weft command: its flags and exit codes. Each subcommand's work is in a file of its own.

#include <csignal>
#include <functional>
#include <iostream>
#include <map>
#include <memory>

#include "CLI/CLI.hpp"
#include "weft/framework/status.h"
#include "weft/tools/check.h"
#include "weft/tools/devices.h"
#include "weft/tools/run.h"

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): CLI11 owns the callbacks that it copies.
namespace weft::internal {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

constexpr char kExamples[] = R"(Examples:
  weft run graphs/mosaic.pbtxt --input photo.jpg --output mosaic.png
  weft run graphs/mosaic.pbtxt --input clip.mp4 --output frame_%04d.png --gpu cl
  weft run join.pbtxt --input a=a.jsonl --input b=b.jsonl --output sum=sum.jsonl --side limit=3
  weft run graphs/mosaic.pbtxt --input clip.mp4 --output out.mp4 --stats --trace trace.json
  weft check graphs/mosaic.pbtxt
  weft devices)";

// What the chosen subcommand does, once every flag is parsed.
using Action = std::function<absl::Status()>;

const std::map<std::string, GpuApi> kGpuApis = {
    {"auto", GpuApi::kAuto}, {"gl", GpuApi::kGl}, {"cl", GpuApi::kCl}, {"none", GpuApi::kNone}};

std::string CheckAssignment(const std::string& text) {
  return text.find('=') == std::string::npos ? "expected NAME=VALUE, not " + text : "";
}

void AddGraph(CLI::App& command, std::string& file) {
  command.add_option("GRAPH", file, "A .pbtxt or .binarypb file")->required()->type_name("");
}

void AddRun(CLI::App& app, Action& action) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& run = *app.add_subcommand("run", "Run a graph from files to files");
  run.callback([&action, options] { action = [options] { return RunCommand(*options); }; });
  const auto add_list = [&](const char* flag, auto& values, const char* form, const char* help) {
    return run.add_option(flag, values, help)->option_text(form)->allow_extra_args(false);
  };

  AddGraph(run, options->graph);
  add_list("--input", options->inputs, "[STREAM=]FILE",
           "Feed an input stream from a picture, video, .npy, .jsonl or name_%04d.png");
  add_list("--output", options->outputs, "[STREAM=]FILE", "Write any stream to a file");
  add_list("--side", options->sides, "NAME=VALUE", "Give an input side packet")
      ->check(CheckAssignment);
  run.add_option_function<std::string>(
         "--gpu", [options](const std::string& name) { options->gpu.api = kGpuApis.at(name); },
         "Where AUTO storage is; auto prefers hardware")
      ->option_text("auto|gl|cl|none")
      ->check(CLI::IsMember(kGpuApis));
  run.add_option("--device", options->gpu.device, "An index from `weft devices`")
      ->option_text("N")
      ->check(CLI::Range(0, 1023));
  run.add_option("--threads", options->threads, "How many threads run the graph's nodes")
      ->option_text("N")
      ->check(CLI::Range(1, 1024));
  run.add_flag("--stats", options->stats, "Print times, queues, drops, latency and GPU work");
  run.add_option("--stats-file", options->stats_file, "Write the same as JSON")
      ->option_text("FILE.json");
  run.add_option("--trace", options->trace_file, "Write every call, for Perfetto")
      ->option_text("FILE.json");
}

void AddCheck(CLI::App& app, Action& action) {
  const auto graph = std::make_shared<std::string>();
  CLI::App& check = *app.add_subcommand("check", "Report a graph's faults without running it");
  check.callback([&action, graph] { action = [graph] { return CheckCommand(*graph); }; });
  AddGraph(check, *graph);
}

void AddDevices(CLI::App& app, Action& action) {
  app.add_subcommand("devices", "List the OpenGL ES and OpenCL devices")->callback([&action] {
    action = [] {
      PrintDevices(Gpu::ListDevices(), std::cout);
      return absl::OkStatus();
    };
  });
}

int Fail(const absl::Status& status, int exit_code) {
  std::cerr << "weft: " << absl::StatusCodeToString(status.code()) << ": " << status.message()
            << '\n';
  return exit_code;
}

int Main(int argc, char** argv) {
  CLI::App app("Runs dataflow graphs on the CPU, OpenGL ES and OpenCL.", "weft");
  app.footer(kExamples)->require_subcommand(0, 1);
  Action action;
  AddRun(app, action);
  AddCheck(app, action);
  AddDevices(app, action);
  try {
    app.parse(argc, argv);
    if (!action) throw CLI::RequiredError("A subcommand");
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return Fail(InvalidArgument() << error.what() << " (see --help)", kWrongUsage);
  }
  const absl::Status status = action();
  return status.ok() ? 0 : Fail(status, kFailure);
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) try {
  // A closed pipe or a limit on file size then fails the write, and the run cleans up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return weft::internal::Main(argc, argv);
} catch (...) {
  return weft::internal::Fail(weft::CurrentExceptionStatus(), weft::internal::kFailure);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
