#include "weft/examples/video/flags.h"

#include <getopt.h>

#include "weft/tools/loading/settings.h"

namespace video_demo {

const char kHelp[] = R"(Runs a graph on a video or a camera, into a file or a window.

  --calculator_graph_config_file=FILE  The graph, from input_video to output_video
  --input_video_path=FILE              A video, a picture or a camera; by default /dev/video0
  --output_video_path=FILE             By default a window, which any key closes
  --resource_root_dir=DIR              Where else to look for models; also --resource-root
  --graph-path=PATH                    A file or folder of subgraphs; may be repeated
  --plugin=LIB.so                      More calculators; may be repeated
  --set=NODE.FIELD=VALUE               Changes a node's option; may be repeated
)";

absl::StatusOr<Flags> ParseFlags(int argc, char** argv) {
  constexpr option kOptions[] = {
      {"calculator_graph_config_file", required_argument, nullptr, 'c'},
      {"input_video_path", required_argument, nullptr, 'i'},
      {"output_video_path", required_argument, nullptr, 'o'},
      {"resource_root_dir", required_argument, nullptr, 'r'},
      {"resource-root", required_argument, nullptr, 'r'},
      {"graph-path", required_argument, nullptr, 'g'},
      {"plugin", required_argument, nullptr, 'p'},
      {"set", required_argument, nullptr, 's'},
      {"help", no_argument, nullptr, 'h'},
      // People type these from habit. Nothing here logs to files.
      {"logtostderr", optional_argument, nullptr, 'l'},
      {"alsologtostderr", optional_argument, nullptr, 'l'},
      {},
  };
  Flags flags;
  for (int flag; (flag = getopt_long_only(argc, argv, ":", kOptions, nullptr)) != -1;) {
    if (flag == 'c') flags.graph = optarg;
    if (flag == 'i') flags.input = optarg;
    if (flag == 'o') flags.output = optarg;
    if (flag == 'r') flags.environment.resource_root = optarg;
    if (flag == 'g') flags.environment.graph_paths.emplace_back(optarg);
    if (flag == 'p') flags.environment.plugins.emplace_back(optarg);
    if (flag == 's') flags.settings.emplace_back(optarg);
    if (flag == 'h') flags.help = true;
    if (flag == ':') return weft::InvalidArgument() << argv[optind - 1] << " needs a value";
    if (flag == '?')
      return weft::InvalidArgument() << argv[optind - 1] << " is no flag; see --help";
  }
  if (optind < argc) return weft::InvalidArgument() << argv[optind] << " belongs to no flag";
  for (const std::string& setting : flags.settings) {
    const std::string fault = weft::internal::CheckSetting(setting);
    if (!fault.empty()) return weft::InvalidArgument() << "--set: " << fault;
  }
  if (flags.graph.empty() && !flags.help) {
    return weft::InvalidArgument() << "--calculator_graph_config_file is needed; see --help";
  }
  return flags;
}

}  // namespace video_demo
