// Images as textures of the application's GL context.

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/bindings/c/options.h"
#include "weft/gpu/gl/external_texture.h"
#include "weft/gpu/gl/gl_views.h"

struct weft_gl {
  weft::GlContext context;
  // Needs no lock, since it is only used where the context is current.
  mutable weft::internal::ExternalTextureCopier external{context};
};

struct weft_texture {
  weft::Tensor tensor;  // So that a writer elsewhere detaches, and does not wait for the view.
  weft::GlTextureView::Reader view;
};

namespace {

using weft::internal::Guard;

// One texel for each pixel.
constexpr weft::Layout kPicture = {.kind = weft::Layout::Kind::kAligned, .normalized = true};

}  // namespace

weft_status* weft_gl_from_current(const weft_options* options, weft_gl** gl) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, gl);
    if (options->gpu_options.egl_context == nullptr) {
      return weft::FailedPrecondition() << "weft_options_set_egl_context has not been called";
    }
    WEFT_ASSIGN_OR_RETURN(auto context, weft::GlContext::FromCurrent(*options->gpu));
    *gl = new weft_gl{std::move(context)};
    return absl::OkStatus();
  });
}

void weft_gl_free(weft_gl* gl) { delete gl; }

weft_status* weft_image_wrap_texture(const weft_gl* gl, weft_pixel_format format,
                                     weft_element_type type, int32_t width, int32_t height,
                                     uint32_t name, weft_release release, void* user_data,
                                     weft_image** image) {
  weft::internal::UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(gl, image);
    const auto wrap = [&](weft::ElementType element, const weft::Shape& shape) {
      return weft::WrapGlTexture(gl->context, name, element, shape,
                                 {.layout = kPicture, .release = Releaser(std::move(owner))});
    };
    WEFT_ASSIGN_OR_RETURN(auto pixels,
                          weft::internal::ImportPixels(format, type, width, height, wrap));
    *image = new weft_image(std::move(pixels));
    return absl::OkStatus();
  });
}

weft_status* weft_image_copy_external_texture(const weft_gl* gl, uint32_t name,
                                              const float transform[16], int32_t width,
                                              int32_t height, weft_image** image) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(gl, transform, image);
    const auto copy = [&](weft::ElementType element,
                          const weft::Shape& shape) -> absl::StatusOr<weft::Tensor> {
      WEFT_ASSIGN_OR_RETURN(weft::Tensor pixels, weft::Tensor::Create(element, shape));
      WEFT_RETURN_IF_ERROR(
          gl->external.Copy(name, std::span<const float, 16>(transform, 16), pixels));
      return pixels;
    };
    WEFT_ASSIGN_OR_RETURN(auto pixels,
                          weft::internal::ImportPixels(WEFT_RGBA, WEFT_UINT8, width, height, copy));
    *image = new weft_image(std::move(pixels));
    return absl::OkStatus();
  });
}

weft_status* weft_image_get_texture(const weft_image* image, const weft_gl* gl, uint32_t* name,
                                    weft_texture** texture) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, gl, name, texture);
    const weft::Tensor& pixels = image->tensor.get();
    WEFT_ASSIGN_OR_RETURN(auto view, pixels.Read<weft::GlTextureView>(gl->context, kPicture));
    if (view.footprint().linearized) {
      return weft::ResourceExhausted() << pixels.shape() << " is too large for this GPU's textures";
    }
    *texture = new weft_texture{pixels, std::move(view)};
    *name = (*texture)->view.name();
    return absl::OkStatus();
  });
}

void weft_texture_free(weft_texture* texture) { delete texture; }
