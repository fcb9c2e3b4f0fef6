#include "weft/calculators/image/ops/op.h"

#include <algorithm>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/framework/workers.h"

namespace weft::internal::image {

absl::StatusOr<HostRows> HostRows::Of(const Image& picture) {
  const int64_t padded = picture.UsesGpu() ? 0 : picture.tensor().home().layout.row_stride;
  WEFT_ASSIGN_OR_RETURN(auto view, picture.Read<HostView>(Layout{.row_stride = padded}));
  return HostRows(std::move(view), padded != 0 ? padded : picture.bytes() / picture.height());
}

absl::StatusOr<Image> WriteBands(Image result, absl::FunctionRef<void(const Band&)> write) {
  constexpr int64_t kLeastBandBytes = 24 << 10;
  WEFT_ASSIGN_OR_RETURN(const auto view, result.Write<HostView>());
  const int64_t height = result.height();
  // Several for each helper, since it joins late.
  const int64_t most = std::min<int64_t>(height, 1 + 7 * (AvailableWorkers() - 1));
  const int64_t bands = std::clamp<int64_t>(result.bytes() / kLeastBandBytes, 1, most);
  ParallelFor(bands, [&](int64_t band) {
    write({static_cast<int>(height * band / bands), static_cast<int>(height * (band + 1) / bands),
           view.buffer<uint8_t>(), result.bytes() / height});
  });
  return result;
}

absl::StatusOr<Image> WriteByKernel(const Image& result, ElementRunner& runner,
                                    std::initializer_list<Tensor> inputs,
                                    std::initializer_list<float> parameters) {
  const Tensor& first = *inputs.begin();
  Tensor output = result.tensor();
  WEFT_RETURN_IF_ERROR(runner.Run(inputs, parameters,
                                  PlacedLike(first.home(), first.element_type(), output.spec()),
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
