// The weft command: its flags and exit codes. Each subcommand's work is in another folder.

#include <csignal>
#include <iostream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/match.h"
#include "weft/framework/status.h"
#include "weft/framework/support/suggestion.h"
#include "weft/framework/version.h"
#include "weft/media/io/names.h"
#include "weft/media/pictures/pictures.h"
#include "weft/models/onnxruntime/onnx_api.h"
#include "weft/tools/check/check.h"
#include "weft/tools/describe/describe.h"
#include "weft/tools/draw/draw.h"
#include "weft/tools/loading/settings.h"
#include "weft/tools/model/model.h"
#include "weft/tools/run/run.h"
#include "weft/tools/terminal/console.h"
#include "weft/tools/terminal/devices.h"

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): CLI11 owns the callbacks that it copies.
namespace weft::internal {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

constexpr char kExamples[] = R"(Examples:
  weft run graphs/mosaic.pbtxt --input photo.jpg --output mosaic.png
  weft check graphs/mosaic.pbtxt
  weft draw graphs/mosaic.pbtxt -o mosaic.svg
  weft describe RasterCalculator
  weft model hand_landmarker.task
  weft devices

Each subcommand has its own --help. The exit status is 1 on failure, 2 on wrong usage, and 130 if
Ctrl-C cuts a file short.)";

constexpr char kRunExamples[] = R"(Examples:
  weft run graphs/mosaic.pbtxt --input photo.jpg --output mosaic.png
  weft run graphs/mosaic.pbtxt --input clip.mp4 --output frame_%04d.png --gpu cl
  weft run graphs/mosaic.pbtxt --input clip.mp4 --output out.mp4 --stats --trace trace.json
  weft run graphs/mosaic.pbtxt --input photo.jpg --set 'RasterCalculator.op[1].pad.mode=EDGE'
  weft run hand_landmarker.task --input clip.mp4 --side num_hands=2 --output landmarks=hands.jsonl
  weft run face_landmarker.task --input photos/ --output landmarks=faces.csv
  weft run graphs/hand_tracking.pbtxt --input /dev/video0 --show
  weft run join.pbtxt --input a=a.jsonl --input b=b.jsonl --output sum=sum.jsonl --side limit=3)";

constexpr char kCheckExamples[] = R"(Examples:
  weft check graphs/mosaic.pbtxt
  weft check app.pbtxt --graph-path modules --plugin libmine.so)";

constexpr char kDrawExamples[] = R"(Examples:
  weft draw graphs/mosaic.pbtxt -o mosaic.svg
  weft draw graphs/mosaic.pbtxt --trace trace.json -o timed.svg)";

constexpr char kDescribeExamples[] = R"(Examples:
  weft describe
  weft describe RasterCalculator
  weft describe MyCalculator --plugin libmine.so)";

constexpr char kModelExamples[] = R"(Examples:
  weft model hand_landmarker.task
  weft model detector.onnx --gpu cl)";

constexpr char kDevicesExamples[] = R"(Examples:
  weft devices)";

std::string CheckAssignment(const std::string& text) {
  return text.find('=') == std::string::npos ? "expected NAME=VALUE, not " + text : "";
}

std::string CheckDrawingName(const std::string& name) {
  const bool is_known =
      absl::EndsWithIgnoreCase(name, ".svg") || absl::EndsWithIgnoreCase(name, ".dot");
  return is_known ? "" : "expected a name that ends in .svg or .dot, not " + name;
}

// A flag that may be repeated, with one value each time.
CLI::Option* AddList(CLI::App& command, const char* flag, std::vector<std::string>& values,
                     const char* form, const char* help) {
  return command.add_option(flag, values, help)->option_text(form)->allow_extra_args(false);
}

void AddGraph(CLI::App& command, GraphFlags& graph) {
  command
      .add_option("GRAPH", graph.file,
                  "A .pbtxt or .binarypb graph, or a task's .task or .tflite file")
      ->required()
      ->type_name("");
  command.add_option("--task", graph.task, "The task to run the file as, such as image_embedder")
      ->option_text("NAME");
  AddList(command, "--set", graph.settings, "NODE.FIELD=VALUE", "Override an option of a node")
      ->check(CheckSetting);
}

void AddEnvironment(CLI::App& command, Environment::Flags& flags) {
  AddList(command, "--graph-path", flags.graph_paths, "PATH",
          "Offer a graph file, or those under a folder, as subgraphs");
  command.add_option("--resource-root", flags.resource_root, "Where else to look for resources")
      ->option_text("DIR");
  AddList(command, "--plugin", flags.plugins, "LIB.so", "Load a library of calculators");
}

void AddGpu(CLI::App& command, std::optional<GpuApi>& api, std::optional<int>& device) {
  static const std::map<std::string, GpuApi> kGpuApis = {
      {"auto", GpuApi::kAuto}, {"gl", GpuApi::kGl}, {"cl", GpuApi::kCl}, {"none", GpuApi::kNone}};
  command
      .add_option_function<std::string>(
          "--gpu", [&api](const std::string& name) { api = kGpuApis.at(name); },
          "The GPU API; auto prefers hardware. By default auto for a graph, and none for a task")
      ->option_text("auto|gl|cl|none")
      ->check(CLI::IsMember(kGpuApis));
  command.add_option("--device", device, "An index from `weft devices`")
      ->option_text("N")
      ->check(CLI::Range(0, 1023));
}

CLI::App& AddRun(CLI::App& app, RunOptions& options) {
  CLI::App& run = *app.add_subcommand("run", "Run a graph from files to files");
  run.footer(kRunExamples);
  AddGraph(run, options.graph);
  AddList(run, "--input", options.inputs, "[STREAM=]FILE",
          "Feed an input stream from a file, a folder, a quoted glob, a camera, a URL, or - for "
          "standard input");
  AddList(run, "--output", options.outputs, "[STREAM=]FILE", "Write any stream to a file");
  run.add_flag("--no-audio", options.no_audio,
               "Leave sound and subtitles out of the videos written");
  AddList(run, "--side", options.sides, "NAME=VALUE",
          "Give an input side packet, or a task's option")
      ->check(CheckAssignment);
  run.add_flag("--show", options.show, "Show the first output in a window");
  AddGpu(run, options.gpu_api, options.gpu_device);
  run.add_option("--threads", options.threads, "How many threads run the graph's nodes")
      ->option_text("N")
      ->check(CLI::Range(1, 1024));
  run.add_flag("--stats", options.stats, "Print times, queues, drops, latency and GPU work");
  run.add_option("--stats-file", options.stats_file, "Write the same as JSON")
      ->option_text("FILE.json");
  run.add_option("--trace", options.trace_file, "Write every call, for Perfetto")
      ->option_text("FILE.json");
  return run;
}

CLI::App& AddCheck(CLI::App& app, GraphFlags& graph) {
  CLI::App& check = *app.add_subcommand("check", "Report all a graph's faults without running it");
  check.footer(kCheckExamples);
  AddGraph(check, graph);
  return check;
}

CLI::App& AddDraw(CLI::App& app, DrawOptions& options) {
  CLI::App& draw = *app.add_subcommand("draw", "Draw a graph's nodes, subgraphs and streams");
  draw.footer(kDrawExamples);
  AddGraph(draw, options.graph);
  draw.add_option("-o,--output", options.output, "The drawing; an SVG needs Graphviz")
      ->option_text("FILE.svg|FILE.dot")
      ->required()
      ->check(CheckDrawingName);
  draw.add_option("--trace", options.trace_file, "Show each node's time, from `weft run --trace`")
      ->option_text("FILE.json");
  return draw;
}

CLI::App& AddDescribe(CLI::App& app, std::string& name) {
  CLI::App& describe =
      *app.add_subcommand("describe", "List the calculators, or give one's ports and options");
  describe.footer(kDescribeExamples);
  describe.add_option("CALCULATOR", name, "Or a subgraph, or a task")->type_name("");
  return describe;
}

CLI::App& AddModel(CLI::App& app, ModelOptions& options) {
  CLI::App& model =
      *app.add_subcommand("model", "Show a model's inputs, outputs, labels, operators and engine");
  model.footer(kModelExamples);
  model.add_option("FILE", options.file, "A .tflite or .onnx model, or a .task bundle")
      ->required()
      ->type_name("");
  AddGpu(model, options.gpu_api, options.gpu_device);
  return model;
}

int Fail(const absl::Status& status, int exit_code, std::span<char* const> arguments) {
  const std::string message = WithoutPasswords(std::string(status.message()), arguments);
  std::cerr << ErrorLine({status.code(), message}) << '\n';
  return exit_code;
}

class Command {
 public:
  Command() {
    app_.footer(kExamples)->require_subcommand(0, 1);
    app_.set_version_flag("--version", "weft " WEFT_VERSION, "Print the version and exit");
    for (CLI::App* subcommand : {&run_, &check_, &draw_, &describe_, &model_, &devices_}) {
      AddEnvironment(*subcommand, environment_);
    }
  }

  int Main(int argc, char** argv) {
    const std::span arguments(argv, argc);
    try {
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw CLI::RequiredError("A subcommand");
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& error) {
      if (argc > 1 && argv[1][0] != '-' && app_.get_subcommands().empty()) {
        return Fail(NoSuchSubcommand(argv[1]), kWrongUsage, arguments);
      }
      const bool has_strays = run_ && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                              !run_.remaining().empty() && !run_.remaining()[0].starts_with('-');
      return Fail(InvalidArgument()
                      << error.what() << (has_strays ? "; a glob must be in quotes" : "")
                      << " (see --help)",
                  kWrongUsage, arguments);
    }
    const absl::StatusOr<int> outcome = run_ ? RunCommand(run_options_, environment_) : Inspect();
    absl::Status status = outcome.status();
    if (!std::cout.flush()) status.Update(DataLoss() << "standard output cannot be written");
    return status.ok() ? *outcome : Fail(status, kFailure, arguments);
  }

 private:
  absl::Status NoSuchSubcommand(const std::string& name) const {
    std::vector<std::string> names;
    for (const CLI::App* known : app_.get_subcommands({})) names.push_back(known->get_name());
    return InvalidArgument() << "there is no subcommand \"" << name << '"'
                             << DidYouMean(name, names) << " (see --help)";
  }

  absl::StatusOr<int> Inspect() const {
    WEFT_ASSIGN_OR_RETURN(const Environment environment, Environment::Create(environment_));
    if (check_) WEFT_RETURN_IF_ERROR(CheckCommand(checked_, environment));
    if (draw_) WEFT_RETURN_IF_ERROR(DrawCommand(draw_options_, environment));
    if (describe_) WEFT_RETURN_IF_ERROR(DescribeCommand(described_, environment));
    if (model_) WEFT_RETURN_IF_ERROR(ModelCommand(model_options_));
    if (devices_) PrintDevices(Gpu::ListDevices(), std::cout);
    return 0;
  }

  Environment::Flags environment_;
  RunOptions run_options_;
  GraphFlags checked_;
  DrawOptions draw_options_;
  std::string described_;
  ModelOptions model_options_;

  CLI::App app_{"Runs dataflow graphs on the CPU, OpenGL ES and OpenCL.", "weft"};
  // Each is true once it has been chosen.
  CLI::App& run_ = AddRun(app_, run_options_);
  CLI::App& check_ = AddCheck(app_, checked_);
  CLI::App& draw_ = AddDraw(app_, draw_options_);
  CLI::App& describe_ = AddDescribe(app_, described_);
  CLI::App& model_ = AddModel(app_, model_options_);
  CLI::App& devices_ = *app_.add_subcommand("devices", "List the OpenGL ES and OpenCL devices")
                            ->footer(kDevicesExamples);
};

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) try {
  // A closed pipe or a limit on file size then fails the write, and the run cleans up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  weft::internal::LoadPictureModulesOnDemand();
  weft::internal::onnx::DisableTelemetry();
  return weft::internal::Command().Main(argc, argv);
} catch (...) {
  return weft::internal::Fail(weft::CurrentExceptionStatus(), weft::internal::kFailure,
                              {argv, argv + argc});
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
