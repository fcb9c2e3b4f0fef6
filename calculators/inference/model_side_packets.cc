// The calculators by which graphs choose and load a model before a run starts.

#include <cstdint>
#include <string>
#include <utility>

#include "absl/types/span.h"
#include "mediapipe/calculators/tflite/tflite_custom_op_resolver_calculator.pb.h"
#include "mediapipe/calculators/util/local_file_contents_calculator.pb.h"
#include "mediapipe/calculators/util/resource_provider_calculator.pb.h"
#include "weft/calculators/inference/read_model.h"
#include "weft/framework/node.h"
#include "weft/models/model.h"

namespace weft::internal {

// Every model gets all the operators that there are, so the packet only stands for them.
struct OpResolver {};

namespace {

// Does all its work in Open.
class SidePacketNode : public Node {
 public:
  absl::Status Process(CalculatorContext* /*cc*/) final { return absl::OkStatus(); }
};

class ResourceProviderCalculator : public SidePacketNode {
 public:
  using Options = mediapipe::ResourceProviderCalculatorOptions;

  static constexpr SideInput<std::string>::Multiple kIds{
      "RESOURCE_ID",
      "The id of each resource, which is usually its path. If any is connected, the option "
      "resource_id is ignored."};
  static constexpr SideOutput<Resource>::Multiple kResources{
      "RESOURCE", "The loaded resources. There must be one for each id, in the same order."};
  WEFT_NODE_CONTRACT(
      Summary("Loads resources, such as model files, when the run starts, and gives each as a side "
              "packet. It finds them through the graph's resource root or loader."),
      kIds, kResources, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const int ids =
        kIds(cc).IsConnected() ? kIds(cc).Count() : cc->Options<Options>().resource_id_size();
    if (ids == kResources(cc).Count()) return absl::OkStatus();
    return InvalidArgument() << "it has " << ids << " resource ids, but " << kResources(cc).Count()
                             << " outputs";
  }

  absl::Status Open(CalculatorContext* cc) override {
    for (int i = 0; i < kResources(cc).Count(); ++i) {
      const std::string& id =
          kIds(cc).Count() > 0 ? *kIds(cc)[i] : cc->Options<Options>().resource_id(i);
      WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Resource> resource,
                            ReadResource(cc->GetResources(), id));
      cc->OutputSidePackets().Get(kResources.Tag(), i).Set(Adopt(resource.release()));
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ResourceProviderCalculator);

class LocalFileContentsCalculator : public SidePacketNode {
 public:
  static constexpr SideInput<std::string>::Multiple kPaths{"FILE_PATH", "The path of each file."};
  static constexpr SideOutput<std::string>::Multiple kContents{
      "CONTENTS",
      "The bytes of each file. There must be one for each FILE_PATH, in the same order."};
  WEFT_NODE_CONTRACT(Summary("Reads whole files when the run starts, and gives each as a side "
                             "packet. It finds them through the graph's resource root or loader."),
                     kPaths, kContents,
                     ReadsOptions<mediapipe::LocalFileContentsCalculatorOptions>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kPaths(cc).Count() == kContents(cc).Count()) return absl::OkStatus();
    return InvalidArgument() << "it needs one CONTENTS for each FILE_PATH";
  }

  absl::Status Open(CalculatorContext* cc) override {
    for (int i = 0; i < kPaths(cc).Count(); ++i) {
      WEFT_ASSIGN_OR_RETURN(const auto file, ReadResource(cc->GetResources(), *kPaths(cc)[i]));
      kContents(cc)[i].Set(std::string(file->ToStringView()));
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(LocalFileContentsCalculator);

class ModelFileCalculator : public SidePacketNode {
 public:
  static constexpr SideInput<std::string> kPath{
      "PATH", "The .tflite or .onnx file, among the graph's resources."};
  static constexpr SideOutput<ModelFile> kModel{"MODEL", "The model."};
  WEFT_NODE_CONTRACT(Summary("Reads a model when the run starts, for the side packet MODEL of "
                             "InferenceCalculator and of the calculators that adapt to a model."),
                     kPath, kModel);

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(ModelFile file, ReadModel(cc->GetResources(), *kPath(cc)));
    kModel(cc).Set(std::move(file));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ModelFileCalculator);

class TfLiteModelCalculator : public SidePacketNode {
 public:
  using Span = absl::Span<const uint8_t>;

  static constexpr SideInput<Resource>::Optional kResource{
      "MODEL_RESOURCE",
      "The file, from ResourceProviderCalculator. Connect exactly one of MODEL_RESOURCE, "
      "MODEL_BLOB and MODEL_SPAN."};
  static constexpr SideInput<std::string>::Optional kBlob{
      "MODEL_BLOB", "The file's bytes, such as those from LocalFileContentsCalculator."};
  static constexpr SideInput<Span>::Optional kSpan{
      "MODEL_SPAN",
      "A view of the file's bytes. The application must keep them alive for as long as the model "
      "is in use."};
  static constexpr SideOutput<ModelFile>::Optional kModel{"MODEL", "The model."};
  static constexpr SideOutput<ModelFile>::Optional kSharedModel{
      "SHARED_MODEL", "The same as MODEL, under another tag."};
  WEFT_NODE_CONTRACT(
      Summary("Turns the bytes of a .tflite file into the side packet MODEL of "
              "InferenceCalculator, without copying them. Bytes of any other format are an error."),
      kResource, kBlob, kSpan, kModel, kSharedModel);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (cc->InputSidePackets().NumEntries() == 1) return absl::OkStatus();
    return InvalidArgument() << "it needs exactly one of MODEL_RESOURCE, MODEL_BLOB and MODEL_SPAN";
  }

  absl::Status Open(CalculatorContext* cc) override {
    if (cc->InputSidePackets().NumEntries() == 0)
      return InvalidArgument() << "its side packet was not supplied";
    const Packet& source = *cc->InputSidePackets().begin();
    const ModelFile file = {BytesIn(source), std::make_shared<Packet>(source)};
    if (!file.IsTflite())
      return InvalidArgument() << "these " << file.bytes.size() << " bytes are no TFLite model";
    kModel(cc).Set(file);
    kSharedModel(cc).Set(file);
    return absl::OkStatus();
  }

 private:
  static std::string_view BytesIn(const Packet& packet) {
    if (packet.Has<Resource>()) return packet.Get<Resource>().ToStringView();
    if (packet.Has<std::string>()) return packet.Get<std::string>();
    return {reinterpret_cast<const char*>(packet.Get<Span>().data()), packet.Get<Span>().size()};
  }
};
WEFT_REGISTER_CALCULATOR(TfLiteModelCalculator);

class TfLiteCustomOpResolverCalculator : public SidePacketNode {
 public:
  static constexpr SideOutput<OpResolver>::Optional kUntagged{
      "", "The placeholder, for the CUSTOM_OP_RESOLVER of InferenceCalculator."};
  static constexpr SideOutput<OpResolver>::Optional kResolver{
      "OP_RESOLVER", "The same placeholder, for the OP_RESOLVER of InferenceCalculator."};
  WEFT_NODE_CONTRACT(
      Summary("Gives a placeholder side packet, so that MediaPipe's graphs run unchanged. It has "
              "no effect, because every model gets all the operators that Weft has."),
      kUntagged, kResolver, ReadsOptions<mediapipe::TfLiteCustomOpResolverCalculatorOptions>());

  absl::Status Open(CalculatorContext* cc) override {
    kUntagged(cc).Set(OpResolver());
    kResolver(cc).Set(OpResolver());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TfLiteCustomOpResolverCalculator);

}  // namespace
}  // namespace weft::internal
