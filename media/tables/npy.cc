#include "weft/media/tables/npy.h"

#include <algorithm>
#include <bit>
#include <regex>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/raster/planner.h"
#include "weft/media/io/file.h"
#include "weft/media/io/tensor_packet.h"

namespace weft::internal {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kMaxHeaderBytes = 10'000;  // NumPy's own limit.

struct Dtype {
  ElementType type;
  const char* code;
};

constexpr Dtype kDtypes[] = {
    {ElementType::kBool, "b1"},    {ElementType::kChar, "S1"},    {ElementType::kInt8, "i1"},
    {ElementType::kInt16, "i2"},   {ElementType::kInt32, "i4"},   {ElementType::kInt64, "i8"},
    {ElementType::kUInt8, "u1"},   {ElementType::kUInt16, "u2"},  {ElementType::kUInt32, "u4"},
    {ElementType::kUInt64, "u8"},  {ElementType::kFloat16, "f2"}, {ElementType::kFloat32, "f4"},
    {ElementType::kFloat64, "f8"},
};

struct Header {
  ElementType type{};
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<int64_t> extents;
};

// Reads up to the data, and takes what it read off `remaining`.
absl::StatusOr<std::string> ReadHeaderText(File& file, int64_t& remaining) {
  char start[kMagic.size() + 2] = {};
  if (!file.Read(start, sizeof start).ok() || std::string_view(start, kMagic.size()) != kMagic) {
    return InvalidArgument() << "not a .npy file";
  }
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3) return Unimplemented() << ".npy version " << version;
  const int length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  WEFT_RETURN_IF_ERROR(file.Read(&length, length_bytes));
  if (length > kMaxHeaderBytes) {
    return InvalidArgument() << "its header of " << length << " bytes is over the limit of "
                             << kMaxHeaderBytes;
  }
  std::string text(length, '\0');
  WEFT_RETURN_IF_ERROR(file.Read(text.data(), length));
  remaining -= sizeof start + length_bytes + length;
  return text;
}

// The header is a Python dict. Returns the first group of `pattern`, matched to a key's value.
absl::StatusOr<std::string> FindValue(const std::string& header, const char* key,
                                      const char* pattern) {
  std::smatch match;
  const std::regex entry(absl::StrCat("['\"]", key, "['\"]\\s{0,9}:\\s{0,9}", pattern));
  if (std::regex_search(header, match, entry)) return match[1];
  return InvalidArgument() << "its header has no valid '" << key << "'";
}

absl::StatusOr<Header> ParseHeader(const std::string& text) {
  WEFT_ASSIGN_OR_RETURN(const auto descr, FindValue(text, "descr", R"(['"]?(\[|[^'"]{1,20}))"));
  WEFT_ASSIGN_OR_RETURN(const auto order, FindValue(text, "fortran_order", "(True|False)"));
  WEFT_ASSIGN_OR_RETURN(const auto shape, FindValue(text, "shape", R"(\(([0-9L, ]{0,999})\))"));

  const std::string code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const Dtype* dtype = std::ranges::find(kDtypes, code, &Dtype::code);
  if (dtype == std::end(kDtypes)) {
    return Unimplemented() << "a Tensor holds integers, floats or bools, not "
                           << (descr == "[" ? "records" : "dtype " + absl::CEscape(descr));
  }
  Header header{dtype->type, descr[0] == '>', order == "True"};
  // Python 2 wrote long integers as 3L.
  for (const auto extent : absl::StrSplit(shape, absl::ByAnyChar(", L"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(extent, &header.extents.emplace_back())) {
      return InvalidArgument() << "the extent " << extent << " does not fit 64 bits";
    }
  }
  return header;
}

absl::Status ReadElements(File& file, bool big_endian, Tensor& tensor) {
  WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<HostView>());
  const std::span<uint8_t> bytes = view.elements<uint8_t>();
  WEFT_RETURN_IF_ERROR(file.Read(bytes.data(), bytes.size()));
  if (big_endian) {
    const size_t size = tensor.element_size();
    for (size_t i = 0; i < bytes.size(); i += size) std::ranges::reverse(bytes.subspan(i, size));
  }
  if (tensor.element_type() == ElementType::kBool) {
    for (uint8_t& byte : bytes) byte = byte != 0;
  }
  return absl::OkStatus();
}

absl::StatusOr<Tensor> ReverseAxes(const Tensor& tensor) {
  const raster::Op ops[] = {raster::Transpose{}};
  const raster::Operand inputs[] = {{tensor.element_type(), tensor.shape()}};
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan, raster::MakePlan(ops, inputs));
  return raster::RunOnCpu(plan, {&tensor, 1});
}

// Version 1, padded so that the data starts at a multiple of 64 bytes.
std::string FormatHeader(const Dtype& dtype, const Shape& shape) {
  std::string text =
      absl::StrCat("{'descr': '", ElementSize(dtype.type) == 1 ? "|" : "<", dtype.code,
                   "', 'fortran_order': False, 'shape': (", absl::StrJoin(shape.dims, ", "),
                   shape.rank() == 1 ? "," : "", "), }");
  text.append(63 - (kMagic.size() + 4 + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xff),
                                          static_cast<char>(text.size() >> 8)};
  return std::string(kMagic) + version_and_length + text;
}

}  // namespace

absl::StatusOr<Packet> ReadNpy(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(File file, File::Open(path));
  WEFT_ASSIGN_OR_RETURN(int64_t remaining, file.Size());
  WEFT_ASSIGN_OR_RETURN(const std::string text, ReadHeaderText(file, remaining));
  WEFT_ASSIGN_OR_RETURN(const Header header, ParseHeader(text));
  WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(header.extents));

  Shape stored = shape;
  if (header.fortran_order) std::ranges::reverse(stored.dims);
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(header.type, stored));  // Allocates nothing.
  if (tensor.bytes() != remaining) {
    return DataLoss() << "the file is " << (remaining < tensor.bytes() ? "cut short" : "too long")
                      << ": " << header.type << " " << shape << " takes " << tensor.bytes()
                      << " bytes, and " << remaining << " follow the header";
  }
  WEFT_RETURN_IF_ERROR(ReadElements(file, header.big_endian, tensor));
  if (header.fortran_order) {
    WEFT_ASSIGN_OR_RETURN(tensor, ReverseAxes(tensor));
  }
  return MakePacket<Tensor>(std::move(tensor));
}

absl::Status WriteNpy(const Packet& packet, const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const Tensor tensor, TensorFromPacket(packet));
  WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Read<HostView>());
  const Dtype* dtype = std::ranges::find(kDtypes, tensor.element_type(), &Dtype::type);
  WEFT_RET_CHECK(dtype != std::end(kDtypes));
  WEFT_ASSIGN_OR_RETURN(File file, File::Create(path));
  WEFT_RETURN_IF_ERROR(file.Write(FormatHeader(*dtype, tensor.shape())));
  WEFT_RETURN_IF_ERROR(file.Write(view.bytes().data(), view.bytes().size()));
  return file.Close();
}

}  // namespace weft::internal
