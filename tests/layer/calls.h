// The Vulkan calls that the layer's test programs share. Objects are left to the end of the
// process.
#pragma once

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <cstdlib>

inline PFN_vkGetInstanceProcAddr lookup;
inline VkInstance instance;
inline VkPhysicalDevice physical;
inline VkDevice device;

#define VK(name) reinterpret_cast<PFN_vk##name>(lookup(instance, "vk" #name))

inline void must(VkResult result) {
  if (result == VK_SUCCESS) return;
  std::printf("error %d\n", result);
  std::exit(1);
}

inline void open_device(const char* extension, const void* features = nullptr) {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  lookup = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &debug_utils};
  must(VK(CreateInstance)(&info, nullptr, &instance));
  uint32_t count = 1;
  must(VK(EnumeratePhysicalDevices)(instance, &count, &physical));
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = features,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = extension ? 1U : 0U,
                                       .ppEnabledExtensionNames = &extension};
  must(VK(CreateDevice)(physical, &device_info, nullptr, &device));
}

// With `inherited`, it is a secondary that continues a pass.
template <class Record>
VkCommandBuffer recorded(Record record, const VkCommandBufferInheritanceInfo* inherited = nullptr) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .level = inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  must(VK(CreateCommandPool)(device, &pool, nullptr, &info.commandPool));
  VkCommandBuffer commands = VK_NULL_HANDLE;
  must(VK(AllocateCommandBuffers)(device, &info, &commands));
  VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0,
                                 inherited};
  if (inherited) begin.flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
  must(VK(BeginCommandBuffer)(commands, &begin));
  record(commands);
  must(VK(EndCommandBuffer)(commands));
  return commands;
}

inline void run(VkCommandBuffer commands, const void* chain = nullptr) {
  VkQueue queue = VK_NULL_HANDLE;
  VK(GetDeviceQueue)(device, 0, 0, &queue);
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = chain,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  must(VK(QueueSubmit)(queue, 1, &info, VK_NULL_HANDLE));
  must(VK(QueueWaitIdle)(queue));
}

inline VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties types;
  VK(GetPhysicalDeviceMemoryProperties)(physical, &types);
  for (uint32_t i = 0; i < types.memoryTypeCount; ++i) {
    if (!(needs.memoryTypeBits >> i & 1) || !(types.memoryTypes[i].propertyFlags & flags)) continue;
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, i};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    must(VK(AllocateMemory)(device, &info, nullptr, &memory));
    return memory;
  }
  must(VK_ERROR_FEATURE_NOT_PRESENT);
  return VK_NULL_HANDLE;
}

struct HostBuffer {
  VkBuffer handle;
  VkMappedMemoryRange range;
  uint32_t* words;
};

inline HostBuffer host_buffer(VkMemoryPropertyFlags flags, VkDeviceSize size = 256,
                              VkBufferUsageFlags usage = 0) {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  must(VK(CreateBuffer)(device, &info, nullptr, &buffer));
  VkMemoryRequirements needs;
  VK(GetBufferMemoryRequirements)(device, buffer, &needs);
  const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr,
                                  allocate(needs, flags), 0, VK_WHOLE_SIZE};
  must(VK(BindBufferMemory)(device, buffer, range.memory, 0));
  void* mapped = nullptr;
  must(VK(MapMemory)(device, range.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  return {buffer, range, static_cast<uint32_t*>(mapped)};
}

constexpr VkImageAspectFlags depth_and_stencil =
    VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;

struct Target {
  VkImage image;
  VkDeviceMemory memory;
  VkImageView view;  // Of the last level and layer.
};

inline Target create_image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage,
                           VkMemoryPropertyFlags flags, uint32_t levels = 1, uint32_t layers = 1) {
  const VkImageAspectFlags aspects = usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                         ? VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT}
                                         : depth_and_stencil;
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {size.width, size.height, 1},
                               .mipLevels = levels,
                               .arrayLayers = layers,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage};
  VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                             .format = info.format,
                             .subresourceRange = {aspects, levels - 1, 1, layers - 1, 1}};
  must(VK(CreateImage)(device, &info, nullptr, &view.image));
  VkMemoryRequirements needs;
  VK(GetImageMemoryRequirements)(device, view.image, &needs);
  Target target{view.image, allocate(needs, flags)};
  must(VK(BindImageMemory)(device, view.image, target.memory, 0));
  must(VK(CreateImageView)(device, &view, nullptr, &target.view));
  return target;
}

inline void transition(VkCommandBuffer commands, VkImage image,
                       const VkImageSubresourceRange& range, VkImageLayout from) {
  constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  constexpr VkPipelineStageFlags any_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = any_access,
                                     .dstAccessMask = any_access,
                                     .oldLayout = from,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = image,
                                     .subresourceRange = range};
  VK(CmdPipelineBarrier)(commands, any_stage, any_stage, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}
