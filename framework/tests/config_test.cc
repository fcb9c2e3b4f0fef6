#include <fstream>
#include <stdexcept>

#include "google/protobuf/descriptor.pb.h"
#include "weft/framework/config/rewrite.h"
#include "weft/framework/conversion.h"
#include "weft/framework/graph_path.h"
#include "weft/framework/node.h"
#include "weft/framework/subgraph.h"
#include "weft/framework/testing/one_line.h"
#include "weft/framework/testing/scripted_graph.h"
#include "weft/framework/testing/test_options.pb.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

struct Feet {
  int value;
};
absl::StatusOr<int> ToInches(const Feet& feet) { return feet.value * 12; }
WEFT_REGISTER_CONVERSION(ToInches);

// As many "Scripted" nodes in a row as its options' size.
class Chain final : public Subgraph {
  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) override {
    const int size = context->Options<TestOptions>().size();
    std::string text = "input_stream: 's0' output_stream: 's" + std::to_string(size) + "'\n";
    for (int i = 0; i < size; ++i) {
      text += "link: s" + std::to_string(i) + " -> s" + std::to_string(i + 1) + "\n";
    }
    return ParseGraph(ExpandShorthand(text))->config;
  }
};
WEFT_REGISTER_SUBGRAPH(Chain);

class NeedsParts final : public Node {
 public:
  static constexpr Input<int>::Multiple kPart{"PART", "At least one."};
  static constexpr Output<int>::Multiple kTotal{"TOTAL", "Any number."};
  WEFT_NODE_CONTRACT(kPart, kTotal);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (cc->Inputs().HasTag("PART")) return absl::OkStatus();
    return InvalidArgument() << "it needs a part";
  }
  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(NeedsParts);

// Fuses a node named "fuse_me" with the next.
std::vector<internal::Replacement> FuseMarkedNode(const internal::ValidatedGraph& graph,
                                                  const std::set<std::string>& /*kept*/) {
  if (graph.nodes.size() != 2 || graph.nodes[0].name() != "fuse_me") return {};
  NodeConfig fused = graph.nodes[0].config();
  *fused.mutable_output_stream() = graph.nodes[1].config().output_stream();
  return {{{0, 1}, fused}};
}
WEFT_REGISTER_REWRITE(FuseMarkedNode, "Relay");

std::string Repeat(const std::string& text, int times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

class Config : public ScriptedGraphTest {
 protected:
  absl::Status LoadWith(const std::string& text, const std::string& subgraph) {
    WEFT_ASSIGN_OR_RETURN(GraphSource top, ParseGraph(ExpandShorthand(text), "top.pbtxt"));
    WEFT_ASSIGN_OR_RETURN(GraphSource sub, ParseGraph(ExpandShorthand(subgraph), "sub.pbtxt"));
    graph_ = std::make_unique<CalculatorGraph>();
    return graph_->Initialize(std::move(top), std::vector{sub});
  }

  // The options that the one node of a subgraph ends up with.
  std::string OptionsAfter(const std::string& entries, const std::string& outer) {
    script("sub__n").contract = [](CalculatorContract* cc) { cc->Options<TestOptions>(); };
    const std::string any = "[type.googleapis.com/weft.TestOptions]";
    const absl::Status status =
        LoadWith("node { calculator: 'Sub' options { [weft.TestOptions.ext] {" + outer + "} } }",
                 "type: 'Sub' graph_options { " + any + " { label: 'graph' weights: 1 } }\n" +
                     "n: -> | option_value: [" + entries + "] node_options {" + any +
                     "{size: 3 weights: 9}}");
    if (!status.ok()) return std::string(status.message());
    const auto options = internal::NodeOptions::Unpack(graph_->Config().node(0));
    return internal::OneLine(options->Get<TestOptions>());
  }
};

TEST_F(Config, FaultsGiveLineNodeCauseAndNearestName) {
  script("ints").contract = [](CalculatorContract* cc) {
    for (PacketType& port : cc->Outputs()) port.Set<int>();
  };
  script("floats").contract = [](CalculatorContract* cc) {
    cc->Inputs().Tag("IMAGE").Set<float>();
  };
  script("relay").contract = [](CalculatorContract* cc) {
    cc->Outputs().Index(0).SetSameAs(&cc->Inputs().Index(0));
  };
  script("fussy").contract = [](CalculatorContract* /*cc*/) {
    throw StatusError(Internal() << "no tick");
  };
  script("thrower").contract = [](CalculatorContract* /*cc*/) { throw std::runtime_error("no"); };
  const std::tuple<const char*, StatusCode, const char*> cases[] = {
      {"thrower: ->", StatusCode::kInvalidArgument, "exception: no"},
      {"input_stream: ['a', 'a']", StatusCode::kInvalidArgument, "declared twice"},
      {"a: ghost -> | input_stream_info { back_edge: true }", StatusCode::kInvalidArgument,
       "\"ghost\" is neither"},
      {"a: -> | node_options: [{ type_url: 'x/a.B' }, { type_url: 'x/a.B' }]",
       StatusCode::kInvalidArgument, "given twice"},
      {"node { calculator: 'X' } node { calculator: 'Y' }", StatusCode::kNotFound, "\"Y\""},
      {"node {\n\n calculator: 'Scriptd' }", StatusCode::kNotFound,
       R"(:3: node "Scriptd": there is no calculator or subgraph "Scriptd"; did you mean "Scripted"?)"},
      {"node { calculator: 'mediapipe.Scripted' }", StatusCode::kNotFound, "mediapipe.Scripted"},
      {"input_stream: 'frames'\nnode { calculator: 'Scripted'\n input_stream: 'frame' }",
       StatusCode::kInvalidArgument,
       R"(:3: node "Scripted": input stream "frame" is neither a graph input nor a node's output; did you mean "frames"?)"},
      {"a: -> x\n b: -> x", StatusCode::kInvalidArgument,
       R"(already produced by test.pbtxt:1: node "a")"},
      {"a: y -> x\n b: x -> y", StatusCode::kInvalidArgument, "cycle: a <-(y)- b <-(x)- a;"},
      {"a: $y -> $x\n b: $x -> $y", StatusCode::kInvalidArgument, "cycle"},
      {"a: -> TAG:x TAG:y", StatusCode::kInvalidArgument, "repeats index 0 of tag TAG"},
      {"a: -> TAG:1:x", StatusCode::kInvalidArgument, "skips index 0"},
      {"a: -> TAG:01:x", StatusCode::kInvalidArgument, "no leading zero"},
      {"a: -> :0:x", StatusCode::kInvalidArgument, "a tag matches"},
      {"input_stream: 'Big'", StatusCode::kInvalidArgument, "test.pbtxt:1: graph input \"Big\""},
      {"input_stream: ['V:a', 'V:b']", StatusCode::kInvalidArgument, "repeats index 0 of tag V"},
      {"input_stream: 'V:1:a'", StatusCode::kInvalidArgument, "skips index 0"},
      {"fussy: -> TIK:x", StatusCode::kInternal, R"(node "fussy": Scripted( -> TIK:x): no tick)"},
      {"floats: ->", StatusCode::kInvalidArgument, "needs input stream \"IMAGE\""},
      {"ints: -> x\n relay: x -> y\n floats: IMAGE:y ->", StatusCode::kInvalidArgument,
       R"(:3: node "floats": input stream "y" carries int, but the node takes float)"},
      {"a: -> | executor: 'x'", StatusCode::kInvalidArgument, "declares no executor \"x\""},
      {"executor { name: 'gpu' }", StatusCode::kInvalidArgument, "reserved"},
      {"num_threads: 2 executor {}", StatusCode::kInvalidArgument, "num_threads"},
      {"packet_generator {}", StatusCode::kUnimplemented, "packet_generator"},
      {"status_handler { options { [a.B.ext] {} } }", StatusCode::kUnimplemented, "status_handler"},
      {"\n\nnode { colour: 1 }", StatusCode::kInvalidArgument, "test.pbtxt:3: "},
  };
  for (const auto& [text, code, message] : cases) {
    EXPECT_THAT(Load(text), StatusIs(code, HasSubstr(message))) << text;
  }
}

TEST_F(Config, EveryFaultIsReportedAtOnce) {
  EXPECT_THAT(Load("node { calculator: 'X' }\n a: ghost -> | executor: 'y'"),
              StatusIs(StatusCode::kInvalidArgument,
                       AllOf(HasSubstr("\"X\""), HasSubstr("\"ghost\""), HasSubstr("\"y\""))));
}

TEST_F(Config, EveryKindOfMisspeltNameGetsTheNearest) {
  const std::pair<const char*, std::string> cases[] = {
      {"nod {}", "node"},
      {"node: [{ name: 'a' 'b' }, < max_in_flight: -1; calculater: 'X' >]", "calculator"},
      {"a: -> | options { [weft.TestOptions.ext] { weights: [1, inf] inner { sise: 1 } } }",
       "size"},
      {"a: -> | node_options { [type.googleapis.com/weft.TestOptions] { lable: '' } }", "label"},
      {"a: -> | options { [weft.TsetOptions.ext] {} }", "weft.TestOptions.ext"},
      {"a: -> | options { [weft.TestOptions] {} }", "weft.TestOptions.ext"},
      {"a: -> | options { [type.googleapis.com/weft.TestOptions] {} }", "weft.TestOptions.ext"},
      {"a: -> | node_options { [type.googleapis.com/weft.TestOption] {} }",
       "type.googleapis.com/weft.TestOptions"},
      {"a: -> | node_options { [type.googleapis.com/mediapipe.TestOptions] {} }",
       "type.googleapis.com/weft.TestOptions"},
      {"a: -> | node_options { [weft.TestOptions] {} }", "type.googleapis.com/weft.TestOptions"},
      {"input_stream: 'a' node { calculator: 'NeedsParts' input_stream: 'PRAT:a' }", "PART"},
      {"input_stream: 'a' node { calculator: 'NeedsParts' input_stream: 'PART:a' output_stream: "
       "'TOTL:b' }",
       "TOTAL"},
      {"executor { name: 'slow' type: 'ThreadPool' }", "ThreadPoolExecutor"},
      {"executor { name: 'slow' }\n a: -> | executor: 'slwo'", "slow"},
      {"a: -> | input_stream_handler { input_stream_handler: 'Barrier' }",
       "BarrierInputStreamHandler"},
      {"a: -> | output_stream_handler { output_stream_handler: 'InOrder' }",
       "InOrderOutputStreamHandler"},
  };
  for (const auto& [text, nearest] : cases) {
    EXPECT_THAT(std::string(Load(text).message()), EndsWith("; did you mean \"" + nearest + "\"?"))
        << text;
  }
  EXPECT_THAT(OptionsAfter("'size:Ext::weft.TsetOptions/size'", ""),
              EndsWith("did you mean \"weft.TestOptions\"?"));
  WEFT_ASSERT_OK(LoadWith("node { calculator: 'Sub' }", "type: 'Sub'\n n: -> middle"));
  EXPECT_THAT(Observe("midle"), StatusIs(StatusCode::kNotFound, EndsWith("\"sub__middle\"?")));
}

TEST_F(Config, OtherSyntaxErrorsAreNotTakenForMisspellings) {
  EXPECT_THAT(Load("node { name: my nod: 1 }"),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("Expected string")));
  EXPECT_THAT(Load("num_threads: 'x'\nnod {}"),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr(":1: Expected integer")));
}

TEST_F(Config, AnUnknownCalculatorSaysWhereMoreComeFrom) {
  EXPECT_THAT(
      Load("node { calculator: 'FaceMesh' }"),
      StatusIs(StatusCode::kNotFound,
               AllOf(HasSubstr("--graph-path"), HasSubstr("SetGraphPath"), HasSubstr("--plugin"))));
  EXPECT_THAT(Load("node { calculator: 'Chian' }"),
              StatusIs(StatusCode::kNotFound,
                       HasSubstr(R"(did you mean "Chain"? If not, subgraph files come from)")));
}

TEST_F(Config, AnErrorAboutAnEnumListsItsValues) {
  // Any message with an enum will do as options.
  const auto options = [](const std::string& fields) {
    return " { [type.googleapis.com/google.protobuf.FileOptions] { " + fields + " } }";
  };
  const auto refused = [](const std::string& text) {
    return StatusIs(StatusCode::kInvalidArgument,
                    AllOf(HasSubstr(text), HasSubstr("field \"optimize_for\""),
                          HasSubstr("has SPEED, CODE_SIZE, LITE_RUNTIME")));
  };
  const std::string misspelt = R"(has no value "SPED"; did you mean "SPEED"?)";
  for (const auto& [value, error] : std::map<std::string, std::string>{
           {"SPED\n", ":1: the enum field \"optimize_for\" " + misspelt},
           {"FASTEST", "has no value \"FASTEST\" ("},
           {"-7", "has no value \"-7\""},
           {"'SPEED'", "without quotes"}}) {
    EXPECT_THAT(Load("graph_options" + options("optimize_for: " + value)), refused(error));
  }

  const std::string copier =
      "graph_options" + options("") + "\n n: -> | node_options" + options("");
  EXPECT_THAT(Load(copier + " option_value: 'optimize_for:go_package'"), refused("cannot copy"));
  EXPECT_THAT(Load(copier + " option_value: 'optimize_for:SPEED'"), refused("no field \"SPEED\""));

  script("n").contract = [](CalculatorContract* cc) {
    cc->AllowChanges<google::protobuf::FileOptions>({"optimize_for"});
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a ->"));
  EXPECT_THAT(graph_->SetNodeOption("n", "optimize_for", "SPED", Timestamp(0)), refused(misspelt));
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Config, LimitsAreRefusedByName) {
  std::string deep = "node { node_options { ";
  for (int i = 0; i < 100'000; ++i) deep += "[type.googleapis.com/google.protobuf.Any] {";
  EXPECT_THAT(Load(deep), StatusIs(StatusCode::kResourceExhausted, HasSubstr("100 deep")));
  EXPECT_THAT(LoadGraphFile("/dev/zero"),
              StatusIs(StatusCode::kResourceExhausted, HasSubstr("64 MiB")));
  EXPECT_THAT(LoadWith("node { calculator: 'Sub' }", "type: 'Sub' node { calculator: 'Sub' }"),
              StatusIs(StatusCode::kResourceExhausted, HasSubstr("64 deep")));
  EXPECT_THAT(LoadWith("node { calculator: 'Sub' }",
                       "type: 'Sub' node: [{ calculator: 'Sub' }, { calculator: 'Sub' }]"),
              StatusIs(StatusCode::kResourceExhausted, HasSubstr("100000 nodes")));
}

TEST_F(Config, ASmallFileCannotExpandWithoutBound) {
  const auto too_much = StatusIs(StatusCode::kResourceExhausted, HasSubstr("at most 256 MiB"));
  const std::string big(1 << 20, 'x');
  const std::string big_options =
      "type: 'Sub' graph_options { [type.googleapis.com/weft.TestOptions] { label: '" + big +
      "' } }";
  const std::string use = "node { calculator: 'Sub' }";
  EXPECT_THAT(LoadWith(Repeat(use, 300), big_options), too_much);
  EXPECT_THAT(LoadWith(use, big_options + "node { options { [weft.TestOptions.ext] {} }" +
                                Repeat("option_value: 'label:label' ", 300) + "}"),
              too_much);
  EXPECT_THAT(LoadWith("node { calculator: 'Sub' name: '" + big + "' }",
                       "type: 'Sub' node {" + Repeat("input_stream: 'a' ", 100'000) + "}"),
              too_much);
  EXPECT_THAT(OptionsAfter("'" + Repeat("inner/", 200'000) + "size:size'", ""),
              HasSubstr("at most 100 steps"));
}

TEST_F(Config, TextWithAByteOrderMarkAndBinaryFilesLoadAlike) {
  const std::string stem = ::testing::TempDir() + "/graph";
  std::ofstream(stem + ".pbtxt")
      << "\xEF\xBB\xBF# Note\r\nnode: { calculator: 'Scr' \"ipted\" }\r\n";
  WEFT_ASSERT_OK_AND_ASSIGN(const GraphSource text, LoadGraphFile(stem + ".pbtxt"));
  std::ofstream(stem + ".binarypb") << text.config.SerializeAsString();
  WEFT_ASSERT_OK_AND_ASSIGN(const GraphSource binary, LoadGraphFile(stem + ".binarypb"));
  EXPECT_EQ(binary.config.node(0).calculator(), "Scripted");
  EXPECT_THAT(LoadGraphFile(stem), StatusIs(StatusCode::kNotFound, HasSubstr(stem)));
}

TEST_F(Config, PortIdsFollowTagsNotTheConfigsOrder) {
  script("n").contract = [](CalculatorContract* cc) {
    EXPECT_EQ(cc->Outputs().TagMap()->Names(), (Strings{"u0", "u1", "a0", "a1", "z"}));
  };
  WEFT_EXPECT_OK(Load("n: -> Z:z A:1:a1 u0 A:a0 u1"));
}

TEST_F(Config, TheExtensionWinsOverTheAnyAndTheyAreNeverMerged) {
  script("n").contract = [this](CalculatorContract* cc) {
    Note("options", internal::OneLine(cc->Options<TestOptions>()));
  };
  WEFT_ASSERT_OK(
      Load("n: -> | node_options { [type.googleapis.com/weft.TestOptions] { label: 'any' } } "
           "options { [weft.TestOptions.ext] { size: 1 } }"));
  EXPECT_EQ(Noted("options"), Strings{"size: 1"});
}

TEST_F(Config, OptionValuesCopyFromTheEnclosingGraph) {
  EXPECT_EQ(OptionsAfter("'label:options/label'", ""), R"(size: 3 label: "graph" weights: 9)");
  EXPECT_EQ(OptionsAfter("'inner/label:label', 'weights:weights'", "label: 'use' weights: 0.1"),
            R"(size: 3 weights: 1 weights: 0.1 inner { label: "use" })");
  EXPECT_EQ(OptionsAfter("'OPTIONS:options'", "size: 4"),
            R"(size: 4 label: "graph" weights: 9 weights: 1)");
  EXPECT_EQ(OptionsAfter("'weights/0:Ext::weft.TestOptions/weights/1'", "weights: 5"),
            "size: 3 weights: 5");
  EXPECT_THAT(OptionsAfter("'size:label'", ""), HasSubstr("cannot copy string to int32"));
  EXPECT_THAT(OptionsAfter("'size:sise'", ""), HasSubstr("did you mean \"size\"?"));
}

TEST_F(Config, AnUnsetOptionValueClearsItsDestination) {
  EXPECT_EQ(OptionsAfter("'size:size'", ""), "weights: 9");
}

TEST_F(Config, SubgraphNamesNestAndUnconnectedInputsAreDeleted) {
  WEFT_ASSERT_OK(LoadWith(
      "input_stream: 'a' node { calculator: 'Sub' input_stream: 'IN:a' output_stream: 'OUT:out' }",
      R"(type: "Sub" input_stream: ["IN:in", "ROI:roi"] output_stream: "OUT:result"
         input_side_packet: "MODEL:model"
         first: in ROI:roi $model -> middle
         node { calculator: "Chain" input_stream: "middle" output_stream: "result"
                options { [weft.TestOptions.ext] { size: 2 } } })"));
  EXPECT_EQ(
      internal::OneLine(graph_->Config().node(0)),
      R"(name: "sub__first" calculator: "Scripted" input_stream: "a" output_stream: "sub__middle")");
  EXPECT_EQ(graph_->Config().node(2).name(), "sub__chain__link_2");
  WEFT_ASSERT_OK(Observe("sub__chain__s1"));
  WEFT_ASSERT_OK(Observe("out"));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("sub__chain__s1"), Strings{"1@1"});
  EXPECT_EQ(Noted("out"), Strings{"1@1"});
}

TEST_F(Config, FaultsAreTracedThroughSubgraphs) {
  EXPECT_THAT(LoadWith("\nnode { calculator: 'Sub' }", "type: 'Sub'\n\n n: ghost ->"),
              StatusIs(StatusCode::kInvalidArgument,
                       HasSubstr(R"(sub.pbtxt:3: node "sub__n" (in Sub at top.pbtxt:2): input)")));
  EXPECT_THAT(LoadWith("node { calculator: 'Sub' output_stream: 'IMAGES:x' }",
                       "type: 'Sub' output_stream: 'IMAGE:y'"),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("did you mean \"IMAGE\"?")));
  EXPECT_THAT(LoadWith("node { calculator: 'Sub' source_layer: 1 }", "type: 'Sub'"),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("source_layer")));
}

TEST_F(Config, AGraphPathOffersFilesAsSubgraphs) {
  const std::string file = ::testing::TempDir() + "/one_node.pbtxt";
  std::ofstream(file) << "node { name: 'n' calculator: 'Scripted' }";
  CalculatorGraph graph;
  EXPECT_THAT(SetGraphPath(graph, {file + "x"}), StatusIs(StatusCode::kNotFound, HasSubstr(file)));
  WEFT_ASSERT_OK(SetGraphPath(graph, {file}));
  WEFT_ASSERT_OK(graph.Initialize(*ParseGraph("node { calculator: 'OneNode' }")));
  EXPECT_EQ(graph.Config().node(0).name(), "onenode__n");
}

TEST_F(Config, ASuppliedSidePacketThatIsMisspeltIsNamed) {
  script("n").contract = [](CalculatorContract* cc) {
    cc->InputSidePackets().Index(0).Set<int>().Optional();
  };
  options_.on_warning = [this](const std::string& text) { Note("warnings", text); };
  const std::string graph = "input_side_packet: 'gain'\n n: $gain ->";
  EXPECT_THAT(Start(graph, {}, {{"gian", MakePacket<int>(1)}}),
              StatusIs(StatusCode::kInvalidArgument,
                       HasSubstr(R"("gain" gets no value, but "gian" is supplied)")));
  WEFT_ASSERT_OK(graph_->StartRun({{"volume", MakePacket<int>(1)}}));
  WEFT_ASSERT_OK(Done());
  EXPECT_EQ(Noted("warnings"), Strings{R"(no node reads the supplied side packet "volume")"});
}

TEST_F(Config, AnEdgeConvertsForTheConsumerThatNeedsIt) {
  script("feet").contract = [](CalculatorContract* cc) { cc->Inputs().Index(0).Set<Feet>(); };
  script("inches").contract = [](CalculatorContract* cc) { cc->Inputs().Index(0).Set<int>(); };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n feet: a ->\n inches: a -> out", {"out"}));
  WEFT_ASSERT_OK(graph_->AddPacketToInputStream("a", MakePacket<Feet>(Feet{2}).At(Timestamp(1))));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out"), Strings{"24@1"});
}

TEST_F(Config, ARewriteSparesObservedStreams) {
  script("second").process = Noting("second", "call", Forward);
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n fuse_me: a -> b\n second: b -> c"));
  for (const char* stream : {"c", "b"}) {
    EXPECT_EQ(Noted("second"), Strings{});
    WEFT_ASSERT_OK(Observe(stream));
    WEFT_ASSERT_OK(graph_->StartRun());
    WEFT_ASSERT_OK(Add("a", {1}));
    WEFT_ASSERT_OK(CloseAndWait());
  }
  EXPECT_EQ(Noted("second"), Strings{"call"});
  EXPECT_EQ(Noted("c"), (Strings{"1@1", "1@1"}));
}

}  // namespace
}  // namespace weft
