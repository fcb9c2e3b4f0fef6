// GL shares memory that the same device's Vulkan driver has allocated. Run it by hand on a real
// GPU, since Mesa's software driver imports only textures.

#include <sys/eventfd.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <future>
#include <thread>

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gl/gl_views.h"

namespace weft {
namespace {

constexpr int kSharedBytes = 1 << 20;

void Must(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan's error " + std::to_string(result));
}

// Mapped on the host, and exportable.
class VulkanMemory {
 public:
  VulkanMemory() {
    const VkApplicationInfo version = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &version};
    Must(vkCreateInstance(&instance, nullptr, &instance_));
    const VkPhysicalDevice physical = ChooseDevice();
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const char* const extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = &extension};
    Must(vkCreateDevice(physical, &device, nullptr, &device_));
    const VkExportMemoryAllocateInfo exported = {
        .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, .handleTypes = kHandle};
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported,
                                         kSharedBytes, CoherentType(physical)};
    Must(vkAllocateMemory(device_, &memory, nullptr, &memory_));
    Must(vkMapMemory(device_, memory_, 0, kSharedBytes, 0, &mapping_));
  }
  VulkanMemory(const VulkanMemory&) = delete;
  ~VulkanMemory() {
    vkFreeMemory(device_, memory_, nullptr);
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(instance_, nullptr);
  }

  std::span<uint8_t> bytes() const { return {static_cast<uint8_t*>(mapping_), kSharedBytes}; }

  int Export() const {
    const VkMemoryGetFdInfoKHR wanted = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_,
                                         kHandle};
    int descriptor = -1;
    Must(reinterpret_cast<PFN_vkGetMemoryFdKHR>(vkGetDeviceProcAddr(device_, "vkGetMemoryFdKHR"))(
        device_, &wanted, &descriptor));
    return descriptor;
  }

 private:
  static constexpr auto kHandle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

  VkPhysicalDevice ChooseDevice() const {
    VkPhysicalDevice all[16];
    uint32_t count = std::size(all);
    Must(vkEnumeratePhysicalDevices(instance_, &count, all));
    for (const VkPhysicalDevice each : std::span(all, count)) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(each, &properties);
      if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return each;
    }
    throw std::runtime_error("Vulkan has no hardware device");
  }

  static uint32_t CoherentType(VkPhysicalDevice physical) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(physical, &properties);
    const auto is_coherent = [](const VkMemoryType& type) {
      return (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0;
    };
    return std::ranges::find_if(properties.memoryTypes, is_coherent) - properties.memoryTypes;
  }

  VkInstance instance_ = nullptr;
  VkDevice device_ = nullptr;
  VkDeviceMemory memory_ = nullptr;
  void* mapping_ = nullptr;
};

TEST(OpaqueFdTest, GlReadsAndWritesVulkansMemoryAfterItsFence) {
  const auto gpu = ValueOrThrow(Gpu::Create({.api = GpuApi::kGl}));
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu));
  const VulkanMemory memory;
  const std::vector<uint8_t> sent = RandomBytes(kSharedBytes, 1);
  const int fence = eventfd(0, 0);
  const std::jthread producer([&, own = dup(fence)] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::ranges::copy(sent, memory.bytes().begin());
    eventfd_write(own, 1);
    close(own);
  });
  std::promise<void> released;
  {
    WEFT_ASSERT_OK_AND_ASSIGN(
        Tensor tensor,
        WrapOpaqueFd(gl, memory.Export(), kSharedBytes, ElementType::kUInt8, {kSharedBytes},
                     {.writable = true, .release = [&] { released.set_value(); }}, fence));
    EXPECT_TRUE(ReadBytes(tensor) == sent);
    WEFT_ASSERT_OK(gl.Run([&]() -> absl::Status {
      WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Update<GlBufferView>(gl));
      glBindBuffer(GL_COPY_WRITE_BUFFER, view.name());
      glCopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER, 0, kSharedBytes / 2,
                          kSharedBytes / 2);
      glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
      return absl::OkStatus();
    }));
  }
  released.get_future().wait();
  EXPECT_TRUE(std::ranges::equal(memory.bytes().last(kSharedBytes / 2),
                                 std::span(sent).first(kSharedBytes / 2)));
  for (const GpuStats::Transfer& route : gpu->Stats().transfers) EXPECT_NE(route.from, "HOST");
}

}  // namespace
}  // namespace weft
