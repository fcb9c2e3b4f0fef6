// The calculators by which MediaPipe's graphs choose and load a model before a run starts.

#include <cstdint>
#include <string>
#include <utility>

#include "absl/types/span.h"
#include "mediapipe/calculators/tflite/tflite_custom_op_resolver_calculator.pb.h"
#include "mediapipe/calculators/util/local_file_contents_calculator.pb.h"
#include "mediapipe/calculators/util/resource_provider_calculator.pb.h"
#include "weft/calculators/common/read_resource.h"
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

  static constexpr SideInput<std::string>::Multiple kIds{"RESOURCE_ID"};
  static constexpr SideOutput<Resource>::Multiple kResources{"RESOURCE"};
  WEFT_NODE_CONTRACT(kIds, kResources);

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
  static constexpr SideInput<std::string>::Multiple kPaths{"FILE_PATH"};
  static constexpr SideOutput<std::string>::Multiple kContents{"CONTENTS"};
  WEFT_NODE_CONTRACT(kPaths, kContents);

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

class TfLiteModelCalculator : public SidePacketNode {
 public:
  using Span = absl::Span<const uint8_t>;

  static constexpr SideInput<Resource>::Optional kResource{"MODEL_RESOURCE"};
  static constexpr SideInput<std::string>::Optional kBlob{"MODEL_BLOB"};
  static constexpr SideInput<Span>::Optional kSpan{"MODEL_SPAN"};
  static constexpr SideOutput<ModelFile>::Optional kModel{"MODEL"};
  static constexpr SideOutput<ModelFile>::Optional kSharedModel{"SHARED_MODEL"};
  WEFT_NODE_CONTRACT(kResource, kBlob, kSpan, kModel, kSharedModel);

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
  static constexpr SideOutput<OpResolver>::Optional kUntagged{""};
  static constexpr SideOutput<OpResolver>::Optional kResolver{"OP_RESOLVER"};
  WEFT_NODE_CONTRACT(kUntagged, kResolver);

  absl::Status Open(CalculatorContext* cc) override {
    kUntagged(cc).Set(OpResolver());
    kResolver(cc).Set(OpResolver());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TfLiteCustomOpResolverCalculator);

}  // namespace
}  // namespace weft::internal
