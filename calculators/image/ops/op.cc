#include "weft/calculators/image/ops/op.h"

#include <algorithm>
#include <chrono>
#include <string>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal::image {

absl::StatusOr<HostRows> HostRows::Of(const Image& picture) {
  const int64_t padded = picture.UsesGpu() ? 0 : picture.tensor().home().layout.row_stride;
  WEFT_ASSIGN_OR_RETURN(auto view, picture.Read<HostView>(Layout{.row_stride = padded}));
  return HostRows(std::move(view), padded != 0 ? padded : picture.bytes() / picture.height());
}

absl::StatusOr<Image> WithHome(const Image& picture, const Placement& home) {
  WEFT_ASSIGN_OR_RETURN(const Tensor moved, picture.tensor().WithHome(home));
  return Image::FromTensor(moved);
}

absl::StatusOr<Image> WriteBands(Image result, absl::FunctionRef<void(const Band&)> write) {
  constexpr int64_t kLeastBandBytes = 24 << 10;
  WEFT_ASSIGN_OR_RETURN(const auto view, result.Write<HostView>());
  const int64_t height = result.height();
  const auto write_rows = [&](int64_t begin, int64_t end) {
    write({static_cast<int>(begin), static_cast<int>(end), view.buffer<uint8_t>(),
           result.bytes() / height});
  };
  const int64_t least_bands = std::clamp<int64_t>(result.bytes() / kLeastBandBytes, 1, height);
  // A first, thin band shows how long the rest will take.
  const int64_t first = AvailableWorkers() > 1 ? height / least_bands : height,
                rest = height - first;
  const auto start = std::chrono::steady_clock::now();
  write_rows(0, first);
  if (rest == 0) return result;
  const bool shares = IsWorthSharing((std::chrono::steady_clock::now() - start) * rest / first);
  // Several for each helper, since it joins late.
  const int64_t bands =
      shares ? std::min<int64_t>(least_bands - 1, 1 + 7 * (AvailableWorkers() - 1)) : 1;
  ParallelFor(bands, [&](int64_t band) {
    write_rows(first + rest * band / bands, first + rest * (band + 1) / bands);
  });
  return result;
}

absl::StatusOr<Image> WriteByKernel(const Image& result, ElementRunner& runner,
                                    std::initializer_list<Tensor> inputs,
                                    const Arguments& arguments) {
  return WriteByKernel(result, *inputs.begin(), runner, inputs, arguments);
}

absl::StatusOr<Image> WriteByKernel(const Image& result, const Tensor& like, ElementRunner& runner,
                                    std::initializer_list<Tensor> inputs,
                                    const Arguments& arguments) {
  WEFT_RET_CHECK(arguments.size() == runner.kernel().parameters.size());
  absl::InlinedVector<float, kInlineArguments> parameters;
  for (const std::string& name : runner.kernel().parameters) {
    const auto argument = std::ranges::find(arguments, std::string_view(name), &Argument::name);
    WEFT_RET_CHECK(argument != arguments.end()) << "no argument is named " << name;
    parameters.push_back(argument->value);
  }
  Tensor output = result.tensor();
  WEFT_RETURN_IF_ERROR(runner.Run(inputs, parameters,
                                  PlacedLike(like.home(), like.element_type(), output.spec()),
                                  {&output, 1}));
  return Image::FromTensor(output);
}

void ConvertElements(ElementType from, const void* in, ElementType to, void* out, int count,
                     float scale, float bias) {
  for (int64_t done = 0; done < count; done += raster::kMaxConvertRow) {
    raster::ConvertRow(from, static_cast<const std::byte*>(in) + done * ElementSize(from), to,
                       static_cast<std::byte*>(out) + done * ElementSize(to),
                       std::min(count - done, raster::kMaxConvertRow), {&scale, &bias});
  }
}

}  // namespace weft::internal::image
