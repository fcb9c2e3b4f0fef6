#include "weft/models/tflite/tensors.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/models/network/stored_numbers.h"

namespace weft::internal::tflite {
namespace {

using Reader = TfliteReader;
using network::Draft;
using network::Integers;
using network::Require;
using network::StoredNumbers;
using network::Term;

// Field numbers in the format's schema.
enum SparsityField { kTraversalOrder, kBlockMap, kLevels };
enum LevelField { kFormat, kDenseSize, kSegmentsType, kSegments, kIndicesType, kIndices };

constexpr char kBadSparsity[] = "its sparse weights are corrupt";

template <typename Result, typename Stored>
std::vector<Result> Numbers(Reader& reader, const Table& table, int field, Draft& draft) {
  const auto* list = reader.List<Stored>(table, field);
  if (list == nullptr) return {};
  draft.Spend(list->size());
  const auto* bytes = reinterpret_cast<const char*>(list->Data());
  return StoredNumbers<Result, Stored>({bytes, list->size() * sizeof(Stored)}, list->size());
}

std::vector<float> Floats(TensorType type, std::string_view bytes, int64_t count) {
  using enum TensorType;
  if (type == kFloat32) return StoredNumbers<float, float>(bytes, count);
  if (type == kFloat16) return StoredNumbers<float, network::Float16>(bytes, count);
  if (type == kInt16) return StoredNumbers<float, int16_t>(bytes, count);
  if (type == kInt8) return StoredNumbers<float, int8_t>(bytes, count);
  if (type == kUInt8) return StoredNumbers<float, uint8_t>(bytes, count);
  network::Refuse("it has weights of an unsupported type");
}

// A sparse tensor is a tree with a level for each axis, and one more for each axis that is cut into
// blocks. A node has either all its children, or those in its segment of a list.
struct Level {
  int64_t extent;
  int64_t stride;  // In the dense tensor.
  bool is_listed;
  Integers segments;
  Integers indices;
};

Integers IndexList(Reader& reader, const Table& level, int type_field, Draft& draft) {
  const Table* const list = reader.Child(level, type_field + 1);
  const int type = reader.Scalar<uint8_t>(level, type_field);
  Require(list != nullptr && type >= 1 && type <= 3, kBadSparsity);
  if (type == 1) return Numbers<int64_t, int32_t>(reader, *list, 0, draft);
  return type == 2 ? Numbers<int64_t, uint16_t>(reader, *list, 0, draft)
                   : Numbers<int64_t, uint8_t>(reader, *list, 0, draft);
}

std::vector<Level> LevelsOf(Reader& reader, const Table& sparsity, const Integers& shape,
                            Draft& draft) {
  const std::vector<int32_t> order = reader.Integers(sparsity, kTraversalOrder);
  const std::vector<int32_t> blocked = reader.Integers(sparsity, kBlockMap);
  const std::vector<const Table*> tables = reader.Tables(sparsity, kLevels);
  const int64_t rank = std::ssize(shape), count = rank + std::ssize(blocked);
  Require(count <= 2 * rank && std::ssize(tables) == count &&
              std::ranges::is_permutation(order, network::Sequence(0, count)),
          kBadSparsity);

  std::vector<Level> by_axis(count);
  for (int axis = 0; axis < rank; ++axis) {
    by_axis[axis] = {shape[axis], network::Product(std::span(shape).subspan(axis + 1))};
  }
  for (int i = 0; i < count; ++i) {
    if (order[i] < rank) continue;
    const int axis = blocked[order[i] - rank], block = reader.Scalar<int>(*tables[i], kDenseSize);
    Require(axis >= 0 && axis < rank && block >= 1 && by_axis[axis].extent % block == 0,
            kBadSparsity);
    by_axis[order[i]] = {block, by_axis[axis].stride};
    by_axis[axis] = {by_axis[axis].extent / block, by_axis[axis].stride * block};
  }
  std::vector<Level> levels;
  for (int i = 0; i < count; ++i) {
    Level& level = levels.emplace_back(by_axis[order[i]]);
    level.is_listed = reader.Scalar<int8_t>(*tables[i], kFormat) != 0;
    if (!level.is_listed) continue;
    level.segments = IndexList(reader, *tables[i], kSegmentsType, draft);
    level.indices = IndexList(reader, *tables[i], kIndicesType, draft);
  }
  return levels;
}

// Where in the dense tensor each stored element goes.
std::vector<int32_t> PlacesOf(const std::vector<Level>& levels, Draft& draft) {
  std::vector<int32_t> places = {0};
  for (const Level& level : levels) {
    const std::vector<int32_t> parents = std::exchange(places, {});
    const Integers& segments = level.segments;
    if (level.is_listed) {
      Require(segments.size() == parents.size() + 1 && std::ranges::is_sorted(segments) &&
                  segments[0] == 0 && segments.back() <= std::ssize(level.indices),
              kBadSparsity);
    }
    for (size_t node = 0; node < parents.size(); ++node) {
      const int64_t first = level.is_listed ? segments[node] : 0;
      const int64_t end = level.is_listed ? segments[node + 1] : level.extent;
      draft.Spend(end - first);
      for (int64_t i = first; i < end; ++i) {
        const int64_t index = level.is_listed ? level.indices[i] : i;
        Require(index >= 0 && index < level.extent, kBadSparsity);
        places.push_back(parents[node] + index * level.stride);
      }
    }
  }
  return places;
}

}  // namespace

Term ReadConstant(Reader& reader, const Table& tensor, std::span<const Table* const> buffers,
                  Draft& draft) {
  if (reader.Scalar<uint8_t>(tensor, Reader::kIsVariable) != 0) network::Refuse("it keeps state");
  const std::vector<int32_t> extents = reader.Integers(tensor, Reader::kShape);
  const Integers shape(extents.begin(), extents.end());
  const int64_t count = network::CountOf(shape);
  const TensorType type{reader.Scalar<uint8_t>(tensor, Reader::kType)};
  const auto buffer = reader.Scalar<uint32_t>(tensor, Reader::kBuffer);
  const std::string_view bytes = buffer == 0 ? "" : reader.Contents(*buffers[buffer]);
  const Table* const sparsity = reader.Child(tensor, Reader::kSparsity);
  Require(!bytes.empty() || count == 0 || sparsity != nullptr,
          "it reads a tensor that has no contents");
  if (sparsity != nullptr && count > 0) {
    draft.Spend(count);
    const std::vector<int32_t> places = PlacesOf(LevelsOf(reader, *sparsity, shape, draft), draft);
    const std::vector<float> stored = Floats(type, bytes, std::ssize(places));
    std::vector<float> dense(count);
    for (size_t i = 0; i < places.size(); ++i) dense[places[i]] = stored[i];
    return draft.Constant(shape, std::move(dense));
  }
  if (!IsInteger(type)) return draft.Constant(shape, Floats(type, bytes, count));
  return draft.IntegerConstant(shape, type == TensorType::kInt32
                                          ? StoredNumbers<int64_t, int32_t>(bytes, count)
                                          : StoredNumbers<int64_t, int64_t>(bytes, count));
}

Term Dequantized(Reader& reader, const Table& tensor, const Term& stored) {
  const TensorType type{reader.Scalar<uint8_t>(tensor, Reader::kType)};
  if (!stored.is_constant() || IsComputable(type)) network::Refuse("it has quantised activations");
  if (type == TensorType::kFloat16) return stored;
  const Table* const terms = reader.Child(tensor, Reader::kQuantization);
  if (terms == nullptr || reader.Scalar<uint8_t>(*terms, Reader::kDetailsType) != 0) {
    network::Refuse("its weights are quantised in an unsupported way");
  }
  const auto along_the_axis = [&](std::vector<float> numbers) {
    Integers shape(stored.rank(), 1);
    if (numbers.size() != 1) {
      const int axis = stored.Axis(reader.Scalar<int32_t>(*terms, Reader::kQuantizedAxis));
      shape[axis] = stored.shape[axis];
    }
    return stored.draft->Constant(shape, std::move(numbers));
  };
  Draft& draft = *stored.draft;
  return (stored -
          along_the_axis(Numbers<float, int64_t>(reader, *terms, Reader::kZeroPoints, draft))) *
         along_the_axis(Numbers<float, float>(reader, *terms, Reader::kScales, draft));
}

}  // namespace weft::internal::tflite
