#include "weft/gpu/hardware_buffer/hardware_buffer.h"

#include <utility>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/bindings/c/options.h"
#include "weft/gpu/driver/descriptor.h"

struct weft_hardware_buffers {
  weft::HardwareBuffers buffers;
};

struct weft_hardware_view {
  weft::Tensor tensor;  // So that a writer elsewhere detaches, and does not wait for the view.
  weft::HardwareBufferView::Reader view;
};

namespace {

using weft::internal::Descriptor;
using weft::internal::Guard;

absl::Status LendHardwareBuffer(const weft::Tensor& tensor, const weft_hardware_buffers& buffers,
                                const weft::Layout& layout, weft_hardware_view** view) {
  WEFT_ASSIGN_OR_RETURN(auto opened,
                        tensor.Read<weft::HardwareBufferView>(buffers.buffers, layout));
  *view = new weft_hardware_view{tensor, std::move(opened)};
  return absl::OkStatus();
}

}  // namespace

weft_status* weft_hardware_buffers_new(const weft_options* options,
                                       weft_hardware_buffers** buffers) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, buffers);
    WEFT_ASSIGN_OR_RETURN(const weft::Placement device, options->gpu->GetPlacement());
    WEFT_ASSIGN_OR_RETURN(auto made, weft::HardwareBuffers::Create(device));
    *buffers = new weft_hardware_buffers{std::move(made)};
    return absl::OkStatus();
  });
}

void weft_hardware_buffers_free(weft_hardware_buffers* buffers) { delete buffers; }

weft_status* weft_image_wrap_hardware_buffer(const weft_hardware_buffers* buffers,
                                             AHardwareBuffer* buffer, weft_yuv_colors colors,
                                             int32_t ready, weft_release release, void* user_data,
                                             weft_image** image) {
  weft::internal::UserData owner(release, user_data);
  Descriptor fence(ready);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(buffers, buffer, image);
    const weft::WrapOptions options = {.release = Releaser(std::move(owner))};
    WEFT_ASSIGN_OR_RETURN(
        const weft::Image picture,
        buffers->buffers.WrapPicture(buffer, options, fence.Release(), weft::YuvColors{colors}));
    *image = new weft_image(picture.tensor());
    return absl::OkStatus();
  });
}

weft_status* weft_tensor_wrap_hardware_buffer(const weft_hardware_buffers* buffers,
                                              AHardwareBuffer* buffer, weft_element_type type,
                                              const int64_t* dims, size_t rank, int32_t ready,
                                              weft_release release, void* user_data,
                                              weft_tensor** tensor) {
  weft::internal::UserData owner(release, user_data);
  Descriptor fence(ready);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(buffers, buffer, tensor);
    WEFT_REQUIRE_ARRAY(dims, rank);
    const auto wrap = [&](weft::ElementType element, const weft::Shape& shape) {
      const weft::WrapOptions options = {.release = Releaser(std::move(owner))};
      return buffers->buffers.WrapBlob(buffer, element, shape, options, fence.Release());
    };
    WEFT_ASSIGN_OR_RETURN(auto elements, weft::internal::ImportTensor(type, {dims, rank}, wrap));
    *tensor = new weft_tensor(std::move(elements));
    return absl::OkStatus();
  });
}

weft_status* weft_image_get_hardware_view(const weft_image* image,
                                          const weft_hardware_buffers* buffers,
                                          weft_hardware_view** view) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, buffers, view);
    return LendHardwareBuffer(image->tensor.get(), *buffers, weft::HardwareBuffers::kPicture, view);
  });
}

weft_status* weft_tensor_get_hardware_view(const weft_tensor* tensor,
                                           const weft_hardware_buffers* buffers,
                                           weft_hardware_view** view) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor, buffers, view);
    return LendHardwareBuffer(tensor->tensor.get(), *buffers, weft::Layout(), view);
  });
}

weft_status* weft_hardware_view_get_buffer(const weft_hardware_view* view,
                                           AHardwareBuffer** buffer) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(view, buffer);
    *buffer = view->view.buffer();
    return absl::OkStatus();
  });
}

weft_status* weft_hardware_view_take_ready_fence(weft_hardware_view* view, int32_t* ready) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(view, ready);
    *ready = view->view.TakeReadyFence();
    return absl::OkStatus();
  });
}

weft_status* weft_hardware_view_set_done_fence(weft_hardware_view* view, int32_t done) {
  Descriptor fence(done);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(view);
    view->view.SetDoneFence(fence.Release());
    return absl::OkStatus();
  });
}

void weft_hardware_view_free(weft_hardware_view* view) { delete view; }
