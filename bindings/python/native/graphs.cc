// The functions behind weft.Graph.

#include <atomic>
#include <sstream>

#include "weft/bindings/python/native/calculator.h"
#include "weft/bindings/python/native/gpu_choice.h"
#include "weft/bindings/python/native/values.h"
#include "weft/formats/image_frame.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/config/validate.h"
#include "weft/gpu/gpu_service.h"
#include "weft/tools/draw/dot.h"
#include "weft/tools/draw/graphviz.h"
#include "weft/tools/loading/environment.h"
#include "weft/tools/loading/settings.h"
#include "weft/tools/run/stats.h"

namespace weft::internal::python {
namespace {

std::string StringOf(PyObject* text) { return std::string(TextOf(text)); }

std::vector<std::string> StringsOf(PyObject* texts) {
  std::vector<std::string> strings;
  for (const Ref& text : ItemsOf(texts)) strings.push_back(StringOf(text));
  return strings;
}

Timestamp TimestampOf(PyObject* number) { return Timestamp::CreateNoErrorChecking(IntOf(number)); }

struct Graph {
  Listener listener;
  Environment environment;
  GraphSource source;
  std::vector<std::string> settings;
  std::shared_ptr<Gpu> gpu;
  std::shared_ptr<ModelList> models = std::make_shared<ModelList>();
  PacketMap side_packets;
  // Whether something may keep an array's address from one call to the next, which rules out Loans.
  std::atomic<bool> keeps_addresses = false;
  CalculatorGraph run;  // Last, so that its threads stop first.
};

bool MayKeepAddresses(const CalculatorGraph& graph) {
  const auto carries_frames = [&](const std::string& port) {
    const auto type = graph.StreamType(NameOfPortEntry(port));
    return type.ok() && std::ranges::equal((*type)->types(), std::array{kTypeId<ImageFrame>});
  };
  return std::ranges::any_of(graph.Config().node(), [&](const NodeConfig& node) {
    return IsPythonCalculator(node.calculator()) ||
           std::ranges::any_of(node.input_stream(), carries_frames);
  });
}

absl::Status InitializeGraph(Graph& graph) {
  CalculatorGraph& run = graph.run;
  const auto stream_type = [&run](const std::string& name) -> const PacketType& {
    return *Take(run.StreamType(name));
  };
  WEFT_RETURN_IF_ERROR(run.SetServiceObject(
      kPythonNodesService,
      std::make_shared<PythonNodes>(PythonNodes{graph.listener, stream_type})));
  WEFT_RETURN_IF_ERROR(run.SetServiceObject(kGpuService, graph.gpu));
  WEFT_RETURN_IF_ERROR(run.SetServiceObject(kModelListService, graph.models));
  WEFT_RETURN_IF_ERROR(run.SetServiceObject(
      kNodeEditorService, SettingsEditor(graph.settings, graph.environment.services())));
  WEFT_RETURN_IF_ERROR(graph.environment.Initialize(run, graph.source));
  graph.keeps_addresses = MayKeepAddresses(run);
  return absl::OkStatus();
}

Ref MakeGraph(Arguments arguments) {
  enum {
    kListener,
    kFile,
    kText,
    kSidePackets,
    kSettings,
    kGraphPath,
    kResourceRoot,
    kGpu,
    kThreads,
    kIsLossless,
    kHasStats,
    kPackageRoot
  };
  const std::string file = StringOf(arguments[kFile]);
  const Environment::Flags flags = {.graph_paths = StringsOf(arguments[kGraphPath]),
                                    .resource_root = StringOf(arguments[kResourceRoot]),
                                    .package_root = StringOf(arguments[kPackageRoot])};
  const std::shared_ptr<Graph> graph(new Graph{
      .listener = Listener(arguments[kListener]),
      .environment = Take(Environment::Create(flags)),
      .source = Take(arguments[kText] == Py_None ? WithoutGil([&] { return LoadGraphFile(file); })
                                                 : ParseGraph(TextOf(arguments[kText]), file)),
      .settings = StringsOf(arguments[kSettings]),
      .gpu = GpuFrom(Arguments(arguments[kGpu]))});
  CalculatorGraph& run = graph->run;
  run.SetOptions({.threads = static_cast<int>(IntOf(arguments[kThreads])),
                  .lossless = arguments[kIsLossless] == Py_True,
                  .profile = arguments[kHasStats] == Py_True,
                  .is_interrupted = RunSignalHandlers});
  ThrowIfError(WithoutGil([&] { return InitializeGraph(*graph); }));
  for (const auto& [key, value] : EntriesOf(arguments[kSidePackets])) {
    const std::string name = StringOf(key);
    const Packet packet = PacketFrom(value, name, *Take(run.SidePacketType(name)), {});
    if (!packet.IsEmpty()) graph->side_packets[name] = packet;
  }
  ThrowIfError(run.CheckSidePackets(graph->side_packets));
  return Tuple(
      {MakeHandle(graph), List(run.InputStreamNames(), Text), List(run.OutputStreamNames(), Text)});
}

// Each function below takes the graph's handle first.
template <Ref (*kBody)(Graph&, Arguments)>
Ref WithGraph(Arguments arguments) {
  return kBody(*Use<Graph>(arguments[0]), arguments);
}

PacketMap InputsFrom(const Graph& graph, PyObject* values, Loans* loans) {
  const Intake intake = {loans, graph.gpu->LikelyDestination()};
  PacketMap packets;
  for (const auto& [key, value] : EntriesOf(values)) {
    const std::string name = StringOf(key);
    packets[name] = PacketFrom(value, name, *Take(graph.run.StreamType(name)), intake);
  }
  return packets;
}

absl::Status AwaitIdle(Graph& graph, Deadline deadline) {
  return Await([&] { return graph.run.WaitUntilIdle(deadline); });
}

Ref Start(Graph& graph, Arguments /*arguments*/) {
  ThrowIfError(WithoutGil([&] { return graph.run.StartRun(graph.side_packets); }));
  return None();
}

Ref Process(Graph& graph, Arguments arguments) {
  const Deadline deadline = DeadlineOf(arguments[3]);
  const Timestamp timestamp = TimestampOf(arguments[2]);
  PacketMap outputs;
  {
    Loans loans;
    PacketMap inputs = InputsFrom(graph, arguments[1], graph.keeps_addresses ? nullptr : &loans);
    outputs =
        Take(Await([&] { return graph.run.Process(timestamp, std::move(inputs), deadline); }));
    loans.Settle(outputs);
    // A node that feeds no output may still be reading.
    if (loans.AreOutstanding()) ThrowIfError(AwaitIdle(graph, deadline));
  }
  return PacketsToPython(outputs);
}

Ref Send(Graph& graph, Arguments arguments) {
  const Timestamp timestamp = TimestampOf(arguments[2]);
  const Deadline deadline = DeadlineOf(arguments[3]);
  for (const auto& input : InputsFrom(graph, arguments[1], nullptr)) {
    ThrowIfError(Await([&] {
      const auto& [name, packet] = input;
      return packet.IsEmpty()
                 ? graph.run.SetInputStreamTimestampBound(name, timestamp.NextAllowedInStream())
                 : graph.run.AddPacketToInputStream(name, packet.At(timestamp), deadline);
    }));
  }
  return None();
}

Ref Observe(Graph& graph, Arguments arguments) {
  const auto observer = [&graph, index = IntOf(arguments[2])](const Packet& packet) {
    return graph.listener.Tell([&](PyObject* listener) {
      Call(Attribute(listener, "observe"),
           {Int(index), PacketToPython(packet), Int(packet.Timestamp().Value())});
    });
  };
  ThrowIfError(graph.run.ObserveOutputStream(TextOf(arguments[1]), observer));
  graph.keeps_addresses = true;
  return None();
}

// It holds the run, so a forked child cannot destroy it either.
Ref AddPoller(Graph& graph, Arguments arguments) {
  auto poller = Take(graph.run.AddOutputStreamPoller(TextOf(arguments[1])));
  if (arguments[2] != Py_None) {
    poller.SetMaxQueueSize(static_cast<int>(IntOf(arguments[2])),
                           OutputStreamPoller::WhenFull::kDropOldest);
  }
  graph.keeps_addresses = true;
  return MakeHandle(std::make_shared<OutputStreamPoller>(std::move(poller)));
}

Ref NextPacket(Arguments arguments) {
  const auto poller = Use<OutputStreamPoller>(arguments[0]);
  const Deadline deadline = DeadlineOf(arguments[1]);
  const absl::StatusOr<Packet> packet = Await([&] { return poller->Next(deadline); });
  if (absl::IsOutOfRange(packet.status())) return None();
  ThrowIfError(packet.status());
  return Tuple({PacketToPython(*packet), Int(packet->Timestamp().Value())});
}

Ref WaitUntilIdle(Graph& graph, Arguments arguments) {
  ThrowIfError(AwaitIdle(graph, DeadlineOf(arguments[1])));
  return None();
}

Ref Finish(Graph& graph, Arguments arguments) {
  const Deadline deadline = DeadlineOf(arguments[1]);
  ThrowIfError(WithoutGil([&] { return graph.run.CloseAllInputStreams(); }));
  ThrowIfError(Await([&] { return graph.run.WaitUntilDone(deadline); }));
  return None();
}

Ref Cancel(Graph& graph, Arguments /*arguments*/) {
  WithoutGil([&] { graph.run.Cancel(); });
  return None();
}

Ref SetOption(Graph& graph, Arguments arguments) {
  const std::string node = StringOf(arguments[1]), field = StringOf(arguments[2]);
  const std::string value = StringOf(arguments[3]);
  const Timestamp from = TimestampOf(arguments[4]);
  ThrowIfError(WithoutGil([&] { return graph.run.SetNodeOption(node, field, value, from); }));
  return None();
}

Ref SidePacket(Graph& graph, Arguments arguments) {
  const std::string name = StringOf(arguments[1]);
  return PacketToPython(Take(WithoutGil([&] { return graph.run.GetOutputSidePacket(name); })));
}

Ref Stats(Graph& graph, Arguments /*arguments*/) {
  std::ostringstream json;
  WithoutGil([&] {
    WriteStatsAsJson({graph.run.Profile(), graph.gpu->Stats(), graph.models->MakeReports()}, json);
  });
  return Text(json.str());
}

Ref UsesGpu(Graph& graph, Arguments /*arguments*/) {
  return Bool(!WithoutGil([&] { return graph.gpu->DevicesInUse(); }).empty());
}

absl::StatusOr<std::string> DrawingOf(const Graph& graph, bool as_svg) {
  ServiceObjects services = graph.environment.services();
  services[kNodeEditorService.key] = SettingsEditor(graph.settings, graph.environment.services());
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(graph.source, {}, services));
  const std::shared_ptr<const ValidatedGraph> examined = Examine(std::move(expanded));
  NodeTimes times;
  for (const NodeProfile& node : graph.run.Profile().nodes) {
    times[node.name] = {.calls = node.process.count, .total = node.process.total};
  }
  const std::string dot = ToDot(*examined, times);
  return as_svg ? DotToSvg(dot) : dot;
}

Ref Draw(Graph& graph, Arguments arguments) {
  const bool as_svg = arguments[1] == Py_True;
  return Text(Take(WithoutGil([&] { return DrawingOf(graph, as_svg); })));
}

}  // namespace

Functions GraphFunctions() {
  return {Function<MakeGraph>("make_graph"),
          Function<WithGraph<Start>>("start"),
          Function<WithGraph<Process>>("process"),
          Function<WithGraph<Send>>("send"),
          Function<WithGraph<Observe>>("observe"),
          Function<WithGraph<AddPoller>>("add_poller"),
          Function<NextPacket>("next_packet"),
          Function<WithGraph<WaitUntilIdle>>("wait_until_idle"),
          Function<WithGraph<Finish>>("finish"),
          Function<WithGraph<Cancel>>("cancel"),
          Function<WithGraph<SetOption>>("set_option"),
          Function<WithGraph<SidePacket>>("side_packet"),
          Function<WithGraph<Stats>>("stats"),
          Function<WithGraph<UsesGpu>>("uses_gpu"),
          Function<WithGraph<Draw>>("draw")};
}

}  // namespace weft::internal::python
