#include "weft/models/onnx/tensors.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <vector>

#include "absl/strings/numbers.h"
#include "weft/models/network/stored_numbers.h"

namespace weft::internal::onnx {
namespace {

namespace fs = std::filesystem;
using network::Require;

std::string Entry(const file::Tensor& tensor, std::string_view key, const char* absent) {
  const auto entry = std::ranges::find(tensor.external(), key, &file::Tensor::Entry::key);
  return entry != tensor.external().end() ? entry->value() : absent;
}

struct ExternalFile {
  auto operator<=>(const ExternalFile&) const = default;

  std::string path;
  uint64_t size;
};

// Links are followed, so none leads out of the folder.
ExternalFile ExternalFileOf(const file::Tensor& tensor, const std::string& model_path) {
  Require(!model_path.empty(), "its weights are in another file, but it has no folder");
  std::error_code error;
  const fs::path location = Entry(tensor, "location", ""), model = fs::absolute(model_path, error);
  const fs::path path = fs::canonical(model.parent_path() / location, error);
  const auto is_within = [&](const fs::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
  };
  Require(location.is_relative() && (is_within(fs::canonical(model.parent_path(), error)) ||
                                     is_within(fs::canonical(model, error).parent_path())),
          "its weights are not in its own folder");
  const uint64_t size = fs::file_size(path, error);
  Require(!error, "its weights are not in a plain file");
  return {path, size};
}

std::string ReadExternal(const file::Tensor& tensor, const std::string& model_path, uint64_t size) {
  const ExternalFile file = ExternalFileOf(tensor, model_path);
  uint64_t offset = 0, length = 0;
  Require(absl::SimpleAtoi(Entry(tensor, "offset", "0"), &offset) &&
              absl::SimpleAtoi(Entry(tensor, "length", "0"), &length) &&
              (length == 0 || length == size) && offset <= file.size && size <= file.size - offset,
          "its weights are cut short");
  std::string bytes(size, 0);
  std::ifstream in(file.path, std::ios::binary);
  Require(in.seekg(offset).read(bytes.data(), size).good(), "its weights cannot be read");
  return bytes;
}

// From bytes of the type `Stored`, or else from `listed`.
template <typename Result, typename Stored>
std::vector<Result> Numbers(const file::Tensor& tensor, const std::string& model_path,
                            int64_t count, const auto& listed) {
  if (tensor.is_external()) {
    return network::StoredNumbers<Result, Stored>(
        ReadExternal(tensor, model_path, count * sizeof(Stored)), count);
  }
  if (tensor.has_raw()) {
    Require(tensor.raw().size() <= count * sizeof(Stored), "a tensor is smaller than its weights");
    return network::StoredNumbers<Result, Stored>(tensor.raw(), count);
  }
  std::vector<Result> numbers;
  for (const auto number : listed) numbers.push_back(static_cast<Result>(Stored(number)));
  return numbers;
}

}  // namespace

network::Term ReadConstant(const file::Tensor& tensor, const std::string& model_path,
                           network::Draft& draft) {
  const network::Integers shape(tensor.extent().begin(), tensor.extent().end());
  const int64_t count = network::CountOf(shape);
  draft.Spend(count);
  const auto floats = [&]<typename Stored>(Stored, const auto& listed) {
    return draft.Constant(shape, Numbers<float, Stored>(tensor, model_path, count, listed));
  };
  const auto integers = [&]<typename Stored>(Stored, const auto& listed) {
    return draft.IntegerConstant(shape,
                                 Numbers<int64_t, Stored>(tensor, model_path, count, listed));
  };
  switch (tensor.type()) {
    case kFloat:
      return floats(float{}, tensor.floats());
    case kHalf:
      return floats(network::Float16(), tensor.int32s());
    case kDouble:
      return floats(double{}, tensor.doubles());
    case kInt32:
      return integers(int32_t{}, tensor.int32s());
    case kInt64:
      return integers(int64_t{}, tensor.int64s());
    case kBool:
      return integers(uint8_t{}, tensor.int32s());
    default:
      network::Refuse("it has weights that are quantised, or of an unsupported type");
  }
}

size_t ExternalBytes(const file::Graph& graph, const std::string& model_path) {
  std::set<ExternalFile> files;
  for (const file::Tensor& tensor : graph.initializer()) {
    if (tensor.is_external()) files.insert(ExternalFileOf(tensor, model_path));
  }
  size_t bytes = 0;
  for (const ExternalFile& file : files) bytes += file.size;
  return bytes;
}

}  // namespace weft::internal::onnx
