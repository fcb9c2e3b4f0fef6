#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/object_detection/anchor.pb.h"
#include "weft/calculators/region/relative_box.h"
#include "weft/formats/testing/slow_storage.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/harness.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/models/metadata/label_file.h"

namespace weft {
namespace {

using mediapipe::Anchor;
using mediapipe::Detection;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Detections = std::vector<Detection>;
using Strings = std::vector<std::string>;

std::string NodeText(const char* calculator, const std::string& ports, const std::string& options) {
  return absl::Substitute(
      "name: 'it' calculator: '$0Calculator' $1 options { [mediapipe.$0CalculatorOptions.ext] { $2 "
      "} }",
      calculator, ports, options);
}

Packet TensorsOf(const std::vector<std::vector<float>>& lists, int64_t time = 0) {
  std::vector<Tensor> tensors;
  for (const std::vector<float>& values : lists) {
    Tensor& tensor = tensors.emplace_back(ElementType::kFloat32, Shape{std::ssize(values)});
    std::ranges::copy(values, tensor.GetCpuWriteView().buffer<float>());
  }
  return MakePacket<std::vector<Tensor>>(std::move(tensors)).At(Timestamp(time));
}

Detection Found(float score, internal::Box box, int label = 0) {
  Detection detection;
  detection.add_label_id(label);
  detection.add_score(score);
  internal::SetRelativeBox(*detection.mutable_location_data(), box);
  auto& corner = *detection.mutable_location_data()->add_relative_keypoints();
  corner.set_x(box.left);
  corner.set_y(box.top);
  return detection;
}

// What the node sends for one packet, each as "label score: left top right bottom, keypoint...".
// An error is the only item.
Strings Outcome(Harness<>& node, const char* in, const Packet& packet, const char* out) {
  if (const absl::Status status = node.Send(in, packet); !status.ok())
    return {std::string(status.message())};
  const std::vector<Packet> sent = node.Take(out);
  if (sent.empty()) return {"no packet"};
  Strings texts;
  for (const Detection& one : sent[0].Get<Detections>()) {
    const auto [left, top, right, bottom] = internal::RelativeBoxOf(one.location_data());
    texts.push_back(absl::StrFormat("%d %.2f: %.2f %.2f %.2f %.2f", one.label_id(0), one.score(0),
                                    left, top, right, bottom));
    for (const auto& point : one.location_data().relative_keypoints())
      absl::StrAppendFormat(&texts.back(), ", %.2f %.2f", point.x(), point.y());
  }
  return texts;
}

Strings Anchors(const std::string& options) {
  Harness node(NodeText("SsdAnchors", "output_side_packet: 'anchors'", options));
  if (const absl::Status status = node.Finish(); !status.ok())
    return {std::string(status.message())};
  const Packet anchors = node.Side("");
  Strings texts;
  for (const Anchor& a : anchors.Get<std::vector<Anchor>>()) {
    texts.push_back(
        absl::StrFormat("%.3g %.3g %.3gx%.3g", a.x_center(), a.y_center(), a.w(), a.h()));
  }
  return texts;
}

TEST(SsdAnchors, LayersOfOneStrideShareTheirCells) {
  const Strings anchors =
      Anchors(R"(input_size_width: 30 input_size_height: 16 num_layers: 3 strides: [16, 32, 32]
      min_scale: 0.2 max_scale: 0.6 aspect_ratios: 4)");
  EXPECT_THAT(anchors, ElementsAre("0.25 0.5 0.4x0.1", "0.25 0.5 0.283x0.283", "0.75 0.5 0.4x0.1",
                                   "0.75 0.5 0.283x0.283", "0.5 0.5 0.8x0.2", "0.5 0.5 0.49x0.49",
                                   "0.5 0.5 1.2x0.3", "0.5 0.5 0.775x0.775"));
}

TEST(SsdAnchors, HaveOtherSchemes) {
  EXPECT_THAT(
      Anchors(
          R"(num_layers: 1 strides: 8 feature_map_width: 1 feature_map_height: 1 min_scale: 0.2 max_scale: 0.6
      reduce_boxes_in_lowest_layer: true)"),
      ElementsAre("0.5 0.5 0.1x0.1", "0.5 0.5 0.566x0.283", "0.5 0.5 0.283x0.566"));
  EXPECT_THAT(
      Anchors(
          R"(multiscale_anchor_generation: true input_size_width: 8 input_size_height: 6 min_level: 3 max_level: 3
      aspect_ratios: 1 normalize_coordinates: false)"),
      ElementsAre("4 0 32x32", "4 0 45.3x45.3"));
  EXPECT_THAT(Anchors("fixed_anchors { x_center: 1 y_center: 2 w: 3 h: 4 }"),
              ElementsAre("1 2 3x4"));
  EXPECT_THAT(Anchors("num_layers: 2 strides: 8"),
              ElementsAre(HasSubstr("num_layers is 2, but there are 1 strides")));
  EXPECT_THAT(Anchors("num_layers: 1 strides: 1 input_size_width: 99999 input_size_height: 99999"),
              ElementsAre(HasSubstr("over the limit")));
}

std::string DecoderText(const std::string& options) {
  return NodeText("TensorsToDetections",
                  "input_stream: 'TENSORS:in' output_stream: 'DETECTIONS:out'", options);
}

Strings Decode(const std::string& options, const std::vector<std::vector<float>>& tensors) {
  Harness node(DecoderText(options));
  return Outcome(node, "TENSORS", TensorsOf(tensors), "DETECTIONS");
}

constexpr char kOneBox[] = "num_boxes: 1 x_scale: 10 y_scale: 10 w_scale: 5 h_scale: 5 ";

TEST(TensorsToDetections, DecodesEachBoxFormat) {
  const auto decode = [](const std::string& options) {
    return Decode(kOneBox + options +
                      " num_classes: 1 num_coords: 6 num_keypoints: 1 keypoint_coord_offset: 4",
                  {{1, 2, 1, 2, 4, 8}, {0.9}, {0.5, 0.4, 1, 0.5}});
  };
  EXPECT_THAT(decode(""), ElementsAre("0 0.90: 0.40 0.50 0.60 0.70, 0.80 0.90"));
  EXPECT_THAT(decode("flip_vertically: true"),
              ElementsAre("0 0.90: 0.40 0.30 0.60 0.50, 0.80 0.10"));
  EXPECT_THAT(decode("reverse_output_order: true"),
              ElementsAre("0 0.90: 0.40 0.50 0.50 0.90, 0.60 1.30"));
  EXPECT_THAT(decode("box_format: XYXY"), ElementsAre("0 0.90: 0.30 0.10 0.50 0.90, 0.60 1.30"));
  EXPECT_THAT(decode("apply_exponential_on_box_size: true"),
              ElementsAre("0 0.90: 0.13 -0.01 0.87 1.21, 0.80 0.90"));
}

TEST(TensorsToDetections, ScoresByTheBestClassThatIsAllowed) {
  const auto decode = [](const std::string& options, float size = 5) {
    return Decode(kOneBox + options + " num_classes: 3 num_coords: 4 sigmoid_score: true",
                  {{0, 0, size, size}, {0, 9, -1}, {0.5, 0.5, 1, 1}});
  };
  EXPECT_THAT(decode("score_clipping_thresh: 2"), ElementsAre("1 0.88: 0.00 0.00 1.00 1.00"));
  EXPECT_THAT(decode("ignore_classes: 1 min_score_thresh: 0.5"), ElementsAre(HasSubstr("0 0.50")));
  EXPECT_THAT(decode("ignore_classes: 1 min_score_thresh: 0.501"), IsEmpty());
  EXPECT_THAT(decode("allow_classes: 2"), ElementsAre(HasSubstr("2 0.27")));
  EXPECT_THAT(decode("", -1), IsEmpty());
  EXPECT_THAT(decode("", NAN), IsEmpty());
}

TEST(TensorsToDetections, TakesDecodedBoxesAndChecksSizes) {
  const std::vector<float> boxes = {0.1, 0.2, 0.3, 0.4, 0, 0, 1, 1};
  EXPECT_THAT(Decode("max_results: 1", {boxes, {7, 8}, {0.6, 0.9}, {2}}),
              ElementsAre("7 0.60: 0.20 0.10 0.40 0.30"));
  EXPECT_THAT(Decode("", {boxes, {7, 8}, {0.6, 0.9}, {3}}),
              ElementsAre(HasSubstr("found 3 boxes, but its tensors hold 2")));
  const std::string raw = kOneBox + std::string("num_classes: 1 num_coords: 4");
  EXPECT_THAT(Decode(raw, {boxes, {1}}),
              ElementsAre(HasSubstr("boxes are [8], but the options call for 4")));
  EXPECT_THAT(Decode(raw, {{0, 0, 1, 1}, {1}}), ElementsAre(HasSubstr("ANCHORS has 0")));
  EXPECT_THAT(Decode(raw + " num_keypoints: 3", {boxes, {1}}),
              ElementsAre(HasSubstr("do not fit in num_coords")));
}

TEST(TensorsToDetections, ChangesItsThresholdExactlyAtATimestamp) {
  Harness node(DecoderText("min_score_thresh: 0.5"));
  WEFT_ASSERT_OK(node.Step());
  WEFT_ASSERT_OK(node.graph().SetNodeOption("it", "min_score_thresh", "0.8", Timestamp(50)));
  EXPECT_THAT(
      node.graph().SetNodeOption("it", "num_boxes", "1", Timestamp(50)),
      StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("\"num_boxes\" cannot change")));
  EXPECT_THAT(node.graph().SetNodeOption("it", "min_score_thresh", "nan", Timestamp(60)),
              StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("no score can reach")));
  for (int time = 0; time < 100; ++time) {
    const Packet found = TensorsOf({{0, 0, 1, 1}, {0}, {0.7}, {1}}, time);
    EXPECT_EQ(Outcome(node, "TENSORS", found, "DETECTIONS").size(), time < 50 ? 1u : 0u) << time;
  }
}

Strings Suppress(const std::string& options, const Detections& detections) {
  Harness node(NodeText("NonMaxSuppression", "input_stream: 'in' output_stream: 'out'", options));
  return Outcome(node, "", MakePacket<Detections>(detections).At(Timestamp(0)), "");
}

TEST(NonMaxSuppression, MeasuresOverlapInThreeWays) {
  // They share 1/4, of a union of 7/4 and a hull of 9/4.
  const Detections pair = {Found(0.5, {0.5, 0.5, 1.5, 1.5}), Found(0.9, {0, 0, 1, 1})};
  for (const auto& [type, overlap] : {std::pair("JACCARD", 1 / 9.0),
                                      {"INTERSECTION_OVER_UNION", 1 / 7.0},
                                      {"MODIFIED_JACCARD", 0.25}}) {
    const auto options = [&](double threshold) {
      return absl::Substitute("overlap_type: $0 min_suppression_threshold: $1", type, threshold);
    };
    EXPECT_THAT(Suppress(options(overlap - 0.01), pair), ElementsAre(HasSubstr("0 0.90")));
    EXPECT_THAT(Suppress(options(overlap + 0.01), pair),
                ElementsAre(HasSubstr("0 0.90"), HasSubstr("0 0.50")));
  }
}

TEST(NonMaxSuppression, WeightedMovesTheBestToTheMean) {
  const Detections three = {Found(0.25, {0.4, 0, 1.4, 1}, 1), Found(0.75, {0, 0, 1, 1}),
                            Found(0.3, {5, 5, 6, 6})};
  EXPECT_THAT(
      Suppress("algorithm: WEIGHTED min_suppression_threshold: 0.3 max_num_detections: 1", three),
      ElementsAre("0 0.75: 0.10 0.00 1.10 1.00, 0.10 0.00",
                  "0 0.30: 5.00 5.00 6.00 6.00, 5.00 5.00"));
  EXPECT_THAT(Suppress("algorithm: WEIGHTED", three),
              ElementsAre("0 0.75: 0.00 0.00 1.00 1.00, 0.00 0.00"));
  EXPECT_THAT(Suppress("multiclass_nms: true min_suppression_threshold: 0.3", three),
              ElementsAre(HasSubstr("0 0.75"), HasSubstr("0 0.30"), HasSubstr("1 0.25")));
  EXPECT_THAT(Suppress("min_score_threshold: 0.5", three), ElementsAre(HasSubstr("0 0.75")));
}

TEST(NonMaxSuppression, KeepsTheBestLabelAndSendsNothingForNothing) {
  Detection two_labels = Found(0.2, {0, 0, 1, 1});
  two_labels.add_label_id(5);
  two_labels.add_score(0.6);
  EXPECT_THAT(Suppress("", {two_labels}), ElementsAre(HasSubstr("5 0.60")));
  EXPECT_THAT(Suppress("", {}), ElementsAre("no packet"));
  EXPECT_THAT(Suppress("return_empty_detections: true", {}), IsEmpty());
}

Strings Classify(const std::string& options, const std::vector<float>& scores) {
  Harness node(NodeText("TensorsToClassification",
                        "input_stream: 'TENSORS:in' output_stream: 'CLASSIFICATIONS:out'",
                        options));
  if (const absl::Status status = node.Send("TENSORS", TensorsOf({scores})); !status.ok())
    return {std::string(status.message())};
  const Packet list = node.Take("CLASSIFICATIONS").at(0);
  Strings texts;
  for (const auto& item : list.Get<mediapipe::ClassificationList>().classification()) {
    texts.push_back(absl::StrFormat("%d%s %.1f", item.index(), item.label(), item.score()));
  }
  return texts;
}

TEST(TensorsToClassification, FiltersSortsAndNames) {
  const std::string two =
      "label_map { entries { id: 0 label: 'no' } entries { id: 1 label: 'yes' } }";
  EXPECT_THAT(Classify("min_score_threshold: 0.2", {0.3, 0.1, 0.6}), ElementsAre("0 0.3", "2 0.6"));
  EXPECT_THAT(Classify("top_k: 2 ignore_classes: 0", {0.9, 0.1, NAN, 0.6, 0}),
              ElementsAre("3 0.6", "1 0.1"));
  EXPECT_THAT(Classify(two + " binary_classification: true top_k: 1", {0.3}),
              ElementsAre("1yes 0.7"));
  EXPECT_THAT(Classify(two, {1, 2, 3}), ElementsAre(HasSubstr("2 labels, but 3 classes")));
}

TEST(LabelFile, TakesAnyLineEndsAndTrimsSpaces) {
  for (const char* text : {"cat\n\ncafé au lait", "\uFEFFcat\r\n\r\ncafé au lait\r\n",
                           "cat\r\rcafé au lait\r", " cat \t\n \ncafé au lait  \n\n \n"}) {
    EXPECT_THAT(internal::ParseLabelFile(text).value(), ElementsAre("cat", "", "café au lait"));
  }
}

TEST(LabelFile, RefusesOtherEncodings) {
  using std::string_view_literals::operator""sv;
  for (const auto& [text, error] :
       {std::pair("cat\ncaf\xe9 noir"sv, "line 2 is not UTF-8"),
        std::pair("\xff\xfeo\0x\0"sv, "line 1 is not UTF-8"),
        std::pair("o\0x\0"sv, "line 1 is not UTF-8"), std::pair("\r\n"sv, "no labels")}) {
    EXPECT_THAT(internal::ParseLabelFile(text),
                StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr(error)));
  }
}

TEST(TensorsToProbabilities, ConvertsOnlyAModelThatHasGivenLogits) {
  Harness node(
      "calculator: 'TensorsToProbabilitiesCalculator' input_stream: 'TENSORS:in' "
      "output_stream: 'TENSORS:out'");
  int64_t time = 0;
  const auto convert = [&](const std::vector<float>& scores) {
    WEFT_EXPECT_OK(node.Send("TENSORS", TensorsOf({scores}, ++time)));
    const auto view = node.Take("TENSORS").at(0).Get<std::vector<Tensor>>().at(0).GetCpuReadView();
    return std::vector(view.elements<float>().begin(), view.elements<float>().end());
  };
  const auto near = [](const std::vector<float>& expected) {
    return testing::Pointwise(testing::NanSensitiveFloatNear(1e-4f), expected);
  };
  EXPECT_THAT(convert({0.25, 0.75}), ElementsAre(0.25, 0.75));
  EXPECT_THAT(convert({1, 0.75, 0}), ElementsAre(1, 0.75, 0));  // Several classes may hold at once.
  EXPECT_THAT(convert({500, 500 + std::log(3.f), -INFINITY, NAN}), near({0.25, 0.75, 0, NAN}));
  EXPECT_THAT(convert({0.25, 0.25}), near({0.5, 0.5}));
  EXPECT_THAT(convert({INFINITY, 3}), near({1, 0}));
  EXPECT_THAT(convert({std::log(3.f)}), near({0.75}));
}

TEST(TensorsToFloats, GivesWhatAQuantisedTensorStandsFor) {
  Harness node(
      NodeText("TensorsToFloats", "input_stream: 'TENSORS:in' output_stream: 'FLOAT:out'", ""));
  const auto send = [&](ElementType type, QuantizationParameters terms, int64_t time) {
    Tensor tensor(type, Shape{1}, terms);
    std::ranges::fill(tensor.GetCpuWriteView().bytes(), std::byte{0xff});
    return node.Send("TENSORS", MakePacket<std::vector<Tensor>>(1, tensor).At(Timestamp(time)));
  };
  WEFT_ASSERT_OK(send(ElementType::kUInt8, {0.5, 5}, 0));
  EXPECT_EQ(node.Take("FLOAT").at(0).Get<float>(), 125);
  WEFT_ASSERT_OK(send(ElementType::kInt8, {0.5, 5}, 1));
  EXPECT_EQ(node.Take("FLOAT").at(0).Get<float>(), -3);
  EXPECT_THAT(send(ElementType::kUInt8, {}, 2),
              StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("must be float32")));
}

TEST(TensorsToFloats, AppliesItsActivation) {
  Harness node(NodeText("TensorsToFloats", "input_stream: 'TENSORS:in' output_stream: 'FLOAT:out'",
                        "activation: SIGMOID"));
  WEFT_ASSERT_OK(node.Send("TENSORS", TensorsOf({{0}})));
  EXPECT_EQ(node.Take("FLOAT").at(0).Get<float>(), 0.5f);
  EXPECT_THAT(node.Send("TENSORS", TensorsOf({{0, 1}}, 1)),
              StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("takes one value")));
}

// Each detection that the node has sent, as "id [label_id] label/display_name".
Strings Names(Harness<>& node, const char* out = "") {
  Strings texts;
  for (const Packet& packet : node.Take(out)) {
    for (const Detection& one : packet.Get<Detections>()) {
      texts.push_back(
          absl::StrFormat("%d [%s] %s/%s", one.detection_id(), absl::StrJoin(one.label_id(), ","),
                          absl::StrJoin(one.label(), ","), absl::StrJoin(one.display_name(), ",")));
    }
  }
  return texts;
}

Packet ListOf(Detections detections) {
  return MakePacket<Detections>(std::move(detections)).At(Timestamp(0));
}

TEST(DetectionLabelIdToText, NamesTheIdsThatItKnows) {
  const auto names = [](const std::string& options) {
    Harness node(
        NodeText("DetectionLabelIdToText", "input_stream: 'in' output_stream: 'out'", options));
    Detection two = Found(1, {}, 7);
    two.add_label_id(1);
    const absl::Status status = node.Send("", ListOf({two, Found(1, {}, 9)}));
    return status.ok() ? Names(node) : Strings{std::string(status.message())};
  };
  EXPECT_THAT(names("label: ['a', 'b']"), ElementsAre("0 [] b/", "0 [9] /"));
  EXPECT_THAT(names("label_items { key: 7 value { name: 'a' display_name: 'A' } } "
                    "keep_label_id: true"),
              ElementsAre("0 [7,1] a/A", "0 [9] /"));
  EXPECT_THAT(names("label: 'a' label_map_path: 'b'"), ElementsAre(HasSubstr("only one of")));
}

TEST(DetectionUniqueId, CountsOnEvenIfAnotherHoldsThePacket) {
  Harness node(
      "calculator: 'DetectionUniqueIdCalculator' input_stream: 'DETECTIONS:in' "
      "output_stream: 'DETECTIONS:out'");
  const Packet held = ListOf({Found(1, {}), Found(1, {})});
  WEFT_ASSERT_OK(node.Send("DETECTIONS", held));
  WEFT_ASSERT_OK(node.Send("DETECTIONS", held.At(Timestamp(1))));
  EXPECT_THAT(Names(node, "DETECTIONS"), ElementsAre("1 [0] /", "2 [0] /", "3 [0] /", "4 [0] /"));
  EXPECT_FALSE(held.Get<Detections>()[0].has_detection_id());
}

TEST(FilterDetections, KeepsWhatEqualsALimit) {
  Harness node(NodeText("FilterDetections",
                        "input_stream: ['INPUT_DETECTIONS:in', 'IMAGE_SIZE:size'] "
                        "output_stream: 'OUTPUT_DETECTIONS:out'",
                        "min_score: 0.5 min_pixel_size: 50 max_pixel_size: 100"));
  WEFT_ASSERT_OK(
      node.Send("IMAGE_SIZE", MakePacket<std::pair<int, int>>(100, 200).At(Timestamp(0))));
  WEFT_ASSERT_OK(node.Send("INPUT_DETECTIONS",
                           ListOf({Found(0.5, {0, 0, 0.5, 0.1}, 0), Found(0.4, {0, 0, 0.5, 0.1}, 1),
                                   Found(1, {0, 0, 0.4, 0.1}, 2), Found(1, {0, 0, 0.1, 0.5}, 3),
                                   Found(1, {0, 0, 0.1, 0.6}, 4)})));
  EXPECT_THAT(Names(node, "OUTPUT_DETECTIONS"), ElementsAre("0 [0] /", "0 [3] /"));
}

TEST(AssociationDetection, PassesIdsOnToWhatOverlaps) {
  Harness node(
      "calculator: 'AssociationDetectionCalculator' input_stream: ['in', 'PREV:previous'] "
      "output_stream: 'out' options { [mediapipe.AssociationCalculatorOptions.ext] { "
      "min_similarity_threshold: 0.5 } }");
  const auto numbered = [](int id, internal::Box box) {
    Detection detection = Found(1, box, id);
    detection.set_detection_id(id);
    return detection;
  };
  const internal::Box left = {0, 0, 0.2, 1}, middle = {0.4, 0, 0.6, 1}, right = {0.8, 0, 1, 1};
  WEFT_ASSERT_OK(
      node.Send("PREV", ListOf({numbered(7, middle), numbered(8, middle), numbered(9, right)})));
  WEFT_ASSERT_OK(
      node.Send("", ListOf({numbered(1, left), numbered(2, middle), Found(1, left, 3)})));
  EXPECT_THAT(Names(node), ElementsAre("8 [2] /", "1 [3] /"));
}

TEST(TensorsToClassification, AppliesItsActivationBeforeItsThreshold) {
  const auto best = [](const std::string& activation) {
    Harness node(NodeText("TensorsToClassification",
                          "input_stream: 'TENSORS:in' output_stream: 'CLASSIFICATIONS:out'",
                          "min_score_threshold: 0.7 activation: " + activation));
    WEFT_EXPECT_OK(node.Send("TENSORS", TensorsOf({{0, std::log(4.0f), std::log(45.0f)}})));
    const Packet sent = node.Take("CLASSIFICATIONS").at(0);
    Strings texts;
    for (const auto& one : sent.Get<mediapipe::ClassificationList>().classification())
      texts.push_back(absl::StrFormat("%d %.2f", one.index(), one.score()));
    return texts;
  };
  EXPECT_THAT(best("SOFTMAX"), ElementsAre("2 0.90"));
  EXPECT_THAT(best("SIGMOID"), ElementsAre("1 0.80", "2 0.98"));
}

TEST(TensorsToDetections, DecodesOneTensorWithoutAnchors) {
  const auto decode = [](const std::string& options) {
    Harness node(NodeText("TensorsToDetections",
                          "input_stream: 'TENSORS:in' output_stream: 'DETECTIONS:out'", options));
    const Tensor values = TensorsOf({{20, 30, 20, 20, 0.5, 0.8}}).Get<std::vector<Tensor>>()[0];
    const Packet packet = MakePacket<std::vector<Tensor>>(1, *values.Reshape({1, 6, 1}));
    return Outcome(node, "TENSORS", packet.At(Timestamp(0)), "DETECTIONS");
  };
  const std::string size = "anchor_free { input_width: 100 input_height: 50 ";
  EXPECT_THAT(decode(size + "}"), ElementsAre("1 0.80: 0.10 0.40 0.30 0.80"));
  EXPECT_THAT(decode(size + "form: OBJECTNESS }"), ElementsAre("0 0.40: 0.10 0.40 0.30 0.80"));
  EXPECT_THAT(decode(""), ElementsAre(HasSubstr("needs input_width")));
}

TEST(TensorsToDetections, FindsALoneScoreWhereverItIs) {
  constexpr int kBoxes = 50, kClasses = 3;  // Two whole blocks of the search, and part of a third.
  for (int at = 0; at < kBoxes * kClasses; ++at) {
    std::vector<float> scores(kBoxes * kClasses), ones(kBoxes * 4, 1);
    scores[at] = 0.5;
    EXPECT_THAT(Decode("num_boxes: 50 num_classes: 3 num_coords: 4 min_score_thresh: 0.5 "
                       "x_scale: 1 y_scale: 1 w_scale: 1 h_scale: 1",
                       {ones, scores, ones}),
                ElementsAre(testing::StartsWith(absl::StrFormat("%d 0.50:", at % kClasses))));

    Harness node(DecoderText("min_score_thresh: 0.5 num_classes: 3"));
    scores.insert(scores.begin(), ones.begin(), ones.end());
    const Tensor values = TensorsOf({scores}).Get<std::vector<Tensor>>()[0];
    const Packet packet = MakePacket<std::vector<Tensor>>(1, *values.Reshape({1, 7, kBoxes}));
    EXPECT_THAT(Outcome(node, "TENSORS", packet.At(Timestamp(0)), "DETECTIONS"),
                ElementsAre(testing::StartsWith(absl::StrFormat("%d 0.50:", at / kBoxes))));
  }
}

TEST(Decoders, LeaveTheirThreadFreeUntilTheTensorsHaveArrived) {
  const auto slow = std::make_shared<SlowStorage>();
  Harness node(
      NodeText("TensorsToFloats", "input_stream: 'TENSORS:in' output_stream: 'FLOAT:out'", ""));
  const Tensor on_device = OnlyAt({slow}, TensorsOf({{1}}).Get<std::vector<Tensor>>()[0]);
  WEFT_EXPECT_OK(node.Send("TENSORS", MakePacket<Tensor>(on_device).At(Timestamp(0))));
  slow->arrival->awaited.wait();
  slow->arrival->allowed.count_down();
  EXPECT_THAT(node.Finish(), StatusIs(absl::StatusCode::kDataLoss, HasSubstr("was lost")));
}

}  // namespace
}  // namespace weft
