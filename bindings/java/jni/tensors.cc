// Tensors, images and textures.

#include <array>
#include <memory>

#include "weft/bindings/java/jni/methods.h"

namespace weft::internal::jni {
namespace {

constexpr char kInts[] = "[I";
using Shape = std::vector<int64_t>;

// Keeps buffers from the collector while Weft reads them. A reference in Java would not do, since a
// shrinker removes one that is never used.
class Loan {
 public:
  Loan(std::initializer_list<Memory> memories, Runnable release)
      : release_(Retain(release.reference), RunAndRelease) {
    for (const Memory& memory : memories) buffers_.emplace_back(Retain(memory.buffer), Release);
  }

 private:
  std::vector<std::unique_ptr<void, weft_release>> buffers_;
  const std::unique_ptr<void, weft_release> release_;
};

void EndLoan(void* loan) { delete static_cast<Loan*>(loan); }

weft_tensor* WrapTensor(int32_t type, const Shape& shape, Memory memory, int32_t row_stride,
                        Runnable release) {
  return Get(weft_tensor_wrap, type, shape.data(), shape.size(), memory.data, memory.size,
             row_stride, EndLoan, new Loan({memory}, release));
}

weft_tensor* CopyTensor(int32_t type, const Shape& shape, Memory memory, int32_t row_stride) {
  return Get(weft_tensor_copy_from, type, shape.data(), shape.size(), memory.data, memory.size,
             row_stride);
}

Shape ShapeOf(const weft_tensor* tensor) {
  const int64_t* dims = nullptr;
  const size_t rank = Get(weft_tensor_get_shape, tensor, &dims);
  return {dims, dims + rank};
}

Memory DataOf(const weft_tensor* tensor) {
  Memory memory;
  Check(weft_tensor_get_data(tensor, &memory.data, &memory.size));
  return memory;
}

weft_image* WrapImage(int32_t format, int32_t type, int32_t width, int32_t height, Memory memory,
                      int32_t row_stride, Runnable release) {
  return Get(weft_image_wrap, format, type, width, height, memory.data, memory.size, row_stride,
             EndLoan, new Loan({memory}, release));
}

weft_image* CopyImage(int32_t format, int32_t type, int32_t width, int32_t height, Memory memory,
                      int32_t row_stride) {
  return Get(weft_image_copy_from, format, type, width, height, memory.data, memory.size,
             row_stride);
}

// `strides` has each plane's row stride and pixel stride.
std::array<weft_yuv_plane, 3> PlanesOf(const std::array<Memory, 3>& memories,
                                       const Shape& strides) {
  std::array<weft_yuv_plane, 3> planes;
  for (size_t i = 0; i < planes.size(); ++i) {
    planes[i] = {memories[i].data, memories[i].size, static_cast<size_t>(strides[2 * i]),
                 static_cast<size_t>(strides[2 * i + 1])};
  }
  return planes;
}

weft_image* WrapYuvImage(int32_t width, int32_t height, Memory y, Memory u, Memory v,
                         const Shape& strides, int32_t colors, Runnable release) {
  return Get(weft_image_wrap_yuv, width, height, PlanesOf({y, u, v}, strides).data(), colors,
             EndLoan, new Loan({y, u, v}, release));
}

weft_image* CopyYuvImage(int32_t width, int32_t height, Memory y, Memory u, Memory v,
                         const Shape& strides, int32_t colors) {
  return Get(weft_image_copy_from_yuv, width, height, PlanesOf({y, u, v}, strides).data(), colors);
}

template <auto kFunction>
std::vector<int32_t> PairOf(const weft_image* image) {
  std::vector<int32_t> pair(2);
  Check(kFunction(image, &pair[0], &pair[1]));
  return pair;
}

Memory PixelsOf(const weft_image* image) {
  Memory memory;
  Get(weft_image_get_pixels, image, &memory.data, &memory.size);
  return memory;
}

int32_t RowStrideOf(const weft_image* image) {
  Memory memory;
  return JavaSize(Get(weft_image_get_pixels, image, &memory.data, &memory.size));
}

weft_image* WrapTexture(const weft_gl* gl, int32_t format, int32_t width, int32_t height,
                        uint32_t name, Runnable release) {
  return Get(weft_image_wrap_texture, gl, format, WEFT_UINT8, width, height, name, RunAndRelease,
             Retain(release.reference));
}

weft_image* CopyExternalTexture(const weft_gl* gl, uint32_t name,
                                const std::vector<float>& transform, int32_t width,
                                int32_t height) {
  if (transform.size() != 16) {
    Fail(WEFT_INVALID_ARGUMENT,
         "a transform has 16 numbers, not " + std::to_string(transform.size()));
  }
  return Get(weft_image_copy_external_texture, gl, name, transform.data(), width, height);
}

weft_texture* TextureOf(const weft_gl* gl, const weft_image* image, Object<kInts> name_out) {
  uint32_t name = 0;
  weft_texture* const texture = Get(weft_image_get_texture, image, gl, &name);
  const jint value = Type<uint32_t>::ToJava(name);
  Env()->SetIntArrayRegion(static_cast<jintArray>(name_out.reference), 0, 1, &value);
  return texture;
}

}  // namespace

NativeMethods TensorMethods() {
  return {
      Method<WrapTensor>("tensorWrap"),
      Method<CopyTensor>("tensorCopy"),
      Getter<weft_tensor_get_type>("tensorType"),
      Method<ShapeOf>("tensorShape"),
      Method<DataOf>("tensorData"),
      Method<weft_tensor_free>("tensorFree"),

      Method<WrapImage>("imageWrap"),
      Method<CopyImage>("imageCopy"),
      Method<WrapYuvImage>("imageWrapYuv"),
      Method<CopyYuvImage>("imageCopyYuv"),
      Method<PairOf<weft_image_get_size>>("imageSize"),
      Method<PairOf<weft_image_get_format>>("imageFormatAndType"),
      Method<PixelsOf>("imagePixels"),
      Method<RowStrideOf>("imageRowStride"),
      Getter<weft_image_clone>("imageClone"),
      Method<weft_image_free>("imageFree"),

      Getter<weft_gl_from_current>("glFromCurrent"),
      Method<WrapTexture>("glWrapTexture"),
      Method<CopyExternalTexture>("glCopyExternalTexture"),
      Method<TextureOf>("glTextureOf"),
      Method<weft_gl_free>("glFree"),
      Method<weft_texture_free>("textureFree"),
  };
}

}  // namespace weft::internal::jni
