// The calculators that exist once for each of several types, under MediaPipe's names.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/core/list_calculators.h"
#include "weft/calculators/core/loop_calculators.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image.h"
#include "weft/formats/image_frame.h"

namespace weft::internal {
namespace {

using mediapipe::ClassificationList;
using mediapipe::Detection;
using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmark;
using mediapipe::NormalizedLandmarkList;
using mediapipe::NormalizedRect;
using mediapipe::RenderData;
using std::vector;

// The container that holds a list's items.
template <typename T>
const vector<T>& ItemsOf(const vector<T>& list) {
  return list;  // NOLINT(bugprone-return-const-ref-from-parameter): a packet holds it.
}
const auto& ItemsOf(const ClassificationList& list) { return list.classification(); }
const auto& ItemsOf(const LandmarkList& list) { return list.landmark(); }
const auto& ItemsOf(const NormalizedLandmarkList& list) { return list.landmark(); }

template <typename List>
class ListOperations {
 public:
  using Items = std::remove_cvref_t<decltype(ItemsOf(std::declval<List>()))>;
  using Item = typename Items::value_type;

  static int64_t Size(const Packet& list) { return ItemsOf(list.Get<List>()).size(); }

  static Packet CopyItem(const Packet& list, int64_t index) {
    return MakePacket<Item>(ItemsOf(list.Get<List>())[index]);
  }

  static Packet Join(std::span<const ListPiece> pieces) {
    List joined;
    if constexpr (kIsVector) {
      int64_t size = 0;
      for (const ListPiece& piece : pieces) size += piece.end - piece.begin;
      joined.reserve(size);
    }
    for (const ListPiece& piece : pieces) {
      const Packet& packet = *piece.packet;
      const Items* items = packet.Has<List>() ? &ItemsOf(packet.Get<List>()) : nullptr;
      for (int64_t i = piece.begin; i < piece.end; ++i) {
        Append(joined, items != nullptr ? (*items)[i] : packet.Get<Item>());
      }
    }
    return MakePacket<List>(std::move(joined));
  }

 private:
  static constexpr bool kIsVector = std::is_same_v<List, Items>;

  static void Append(List& list, const Item& item) {
    if constexpr (kIsVector) {
      list.push_back(item);
    } else if constexpr (std::is_same_v<List, ClassificationList>) {
      *list.add_classification() = item;
    } else {
      *list.add_landmark() = item;
    }
  }
};

template <typename List, typename Operations = ListOperations<List>>
constexpr ListType kListType = {kTypeId<List>, kTypeId<typename Operations::Item>, Operations::Size,
                                Operations::CopyItem, Operations::Join};

template <typename List>
using Split = ListCalculator<SplitList, kListType<List>>;
template <typename List>
using Join = ListCalculator<ConcatenateLists, kListType<List>>;
template <typename List>
using Clip = ListCalculator<ClipList, kListType<List>>;
template <typename List>
using HasMinSize = ListCalculator<ListHasMinSize, kListType<List>>;
template <typename Item>
using Begin = BeginLoopCalculator<vector<Item>>;
template <typename Item>
using End = EndLoopCalculator<vector<Item>>;

bool RegisterLoops() noexcept {
  RegisterCalculator<Begin<Detection>>("BeginLoopDetectionCalculator");
  RegisterCalculator<Begin<float>>("BeginLoopFloatCalculator");
  RegisterCalculator<Begin<GpuBuffer>>("BeginLoopGpuBufferCalculator");
  RegisterCalculator<Begin<Image>>("BeginLoopImageCalculator");
  RegisterCalculator<Begin<ImageFrame>>("BeginLoopImageFrameCalculator");
  RegisterCalculator<Begin<int>>("BeginLoopIntCalculator");
  RegisterCalculator<Begin<NormalizedLandmarkList>>(
      "BeginLoopNormalizedLandmarkListVectorCalculator");
  RegisterCalculator<Begin<NormalizedRect>>("BeginLoopNormalizedRectCalculator");
  RegisterCalculator<Begin<std::string>>("BeginLoopStringCalculator");
  RegisterCalculator<Begin<Tensor>>("BeginLoopTensorCalculator");
  RegisterCalculator<Begin<uint64_t>>("BeginLoopUint64tCalculator");

  RegisterCalculator<End<Matrix>>("EndLoopAffineMatrixCalculator");
  RegisterCalculator<End<bool>>("EndLoopBooleanCalculator");
  RegisterCalculator<End<ClassificationList>>("EndLoopClassificationListCalculator");
  RegisterCalculator<End<Detection>>("EndLoopDetectionCalculator");
  RegisterCalculator<End<float>>("EndLoopFloatCalculator");
  RegisterCalculator<End<vector<float>>>("EndLoopFloatVectorCalculator");
  RegisterCalculator<End<GpuBuffer>>("EndLoopGpuBufferCalculator");
  RegisterCalculator<End<Image>>("EndLoopImageCalculator");
  RegisterCalculator<End<ImageFrame>>("EndLoopImageFrameCalculator");
  RegisterCalculator<End<ImageSize>>("EndLoopImageSizeCalculator");
  RegisterCalculator<End<int>>("EndLoopIntCalculator");
  RegisterCalculator<End<LandmarkList>>("EndLoopLandmarkListVectorCalculator");
  RegisterCalculator<End<NormalizedLandmarkList>>("EndLoopNormalizedLandmarkListVectorCalculator");
  RegisterCalculator<End<NormalizedRect>>("EndLoopNormalizedRectCalculator");
  RegisterCalculator<End<RenderData>>("EndLoopRenderDataCalculator");
  RegisterCalculator<End<Tensor>>("EndLoopTensorCalculator");
  return true;
}
WEFT_INTERNAL_AT_STARTUP(RegisterLoops());

bool RegisterSplits() noexcept {
  RegisterCalculator<Split<vector<Matrix>>>("SplitAffineMatrixVectorCalculator");
  RegisterCalculator<Split<vector<ClassificationList>>>("SplitClassificationListVectorCalculator");
  RegisterCalculator<Split<vector<Detection>>>("SplitDetectionVectorCalculator");
  RegisterCalculator<Split<vector<float>>>("SplitFloatVectorCalculator");
  RegisterCalculator<Split<vector<Image>>>("SplitImageVectorCalculator");
  RegisterCalculator<Split<vector<NormalizedLandmark>>>("SplitLandmarkVectorCalculator");
  RegisterCalculator<Split<vector<LandmarkList>>>("SplitLandmarkListVectorCalculator");
  RegisterCalculator<Split<vector<NormalizedLandmarkList>>>(
      "SplitNormalizedLandmarkListVectorCalculator");
  RegisterCalculator<Split<vector<NormalizedRect>>>("SplitNormalizedRectVectorCalculator");
  RegisterCalculator<Split<vector<Tensor>>>("SplitTensorVectorCalculator");
  RegisterCalculator<Split<vector<uint64_t>>>("SplitUint64tVectorCalculator");
  RegisterCalculator<Split<LandmarkList>>("SplitLandmarkListCalculator");
  RegisterCalculator<Split<NormalizedLandmarkList>>("SplitNormalizedLandmarkListCalculator");
  return true;
}
WEFT_INTERNAL_AT_STARTUP(RegisterSplits());

bool RegisterConcatenations() noexcept {
  RegisterCalculator<Join<vector<bool>>>("ConcatenateBoolVectorCalculator");
  RegisterCalculator<Join<vector<ClassificationList>>>(
      "ConcatenateClassificationListVectorCalculator");
  RegisterCalculator<Join<vector<Detection>>>("ConcatenateDetectionVectorCalculator");
  RegisterCalculator<Join<vector<float>>>("ConcatenateFloatVectorCalculator");
  RegisterCalculator<Join<vector<Image>>>("ConcatenateImageVectorCalculator");
  RegisterCalculator<Join<vector<int32_t>>>("ConcatenateInt32VectorCalculator");
  RegisterCalculator<Join<vector<NormalizedRect>>>("ConcatenateNormalizedRectVectorCalculator");
  RegisterCalculator<Join<vector<NormalizedLandmark>>>("ConcatenateLandmarkVectorCalculator");
  RegisterCalculator<Join<vector<LandmarkList>>>("ConcatenateLandmarkListVectorCalculator");
  RegisterCalculator<Join<vector<NormalizedLandmarkList>>>(
      "ConcatenateNormalizedLandmarkListVectorCalculator");
  RegisterCalculator<Join<vector<RenderData>>>("ConcatenateRenderDataVectorCalculator");
  RegisterCalculator<Join<vector<std::string>>>("ConcatenateStringVectorCalculator");
  RegisterCalculator<Join<vector<Tensor>>>("ConcatenateTensorVectorCalculator");
  RegisterCalculator<Join<vector<uint64_t>>>("ConcatenateUInt64VectorCalculator");
  RegisterCalculator<Join<ClassificationList>>("ConcatenateClassificationListCalculator");
  RegisterCalculator<Join<LandmarkList>>("ConcatenateLandmarkListCalculator");
  RegisterCalculator<Join<NormalizedLandmarkList>>("ConcatenateNormalizedLandmarkListCalculator");
  return true;
}
WEFT_INTERNAL_AT_STARTUP(RegisterConcatenations());

bool RegisterSizeCalculators() noexcept {
  RegisterCalculator<Clip<vector<Detection>>>("ClipDetectionVectorSizeCalculator");
  RegisterCalculator<Clip<vector<NormalizedRect>>>("ClipNormalizedRectVectorSizeCalculator");
  RegisterCalculator<HasMinSize<vector<ClassificationList>>>(
      "ClassificationListVectorHasMinSizeCalculator");
  RegisterCalculator<HasMinSize<vector<NormalizedLandmarkList>>>(
      "NormalizedLandmarkListVectorHasMinSizeCalculator");
  RegisterCalculator<HasMinSize<vector<NormalizedRect>>>(
      "NormalizedRectVectorHasMinSizeCalculator");
  return true;
}
WEFT_INTERNAL_AT_STARTUP(RegisterSizeCalculators());

}  // namespace
}  // namespace weft::internal
