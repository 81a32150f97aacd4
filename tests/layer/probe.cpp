// Asks a device a few things that the suite never would, such as what a missing flush does, and
// prints the answers.
#include <registry/commands.h>

#include <string>
#include <vector>

#include "calls.h"

namespace {

// Two subpasses over RGBA8 attachments: the second reads all that the first wrote.
void merge(uint32_t count, uint32_t samples, std::string_view twist) {
  const auto layout = VK_IMAGE_LAYOUT_GENERAL;
  const std::vector<VkAttachmentDescription2> attachments(
      count, {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
              .format = VK_FORMAT_R8G8B8A8_UNORM,
              .samples = static_cast<VkSampleCountFlagBits>(samples),
              .initialLayout = layout,
              .finalLayout = layout});
  std::vector<VkAttachmentReference2> uses(count);
  for (uint32_t i = 0; i < count; ++i) {
    uses[i] = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, i, layout,
               VK_IMAGE_ASPECT_COLOR_BIT};
  }
  const VkRenderPassCreationControlEXT disallow{VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_CONTROL_EXT,
                                                nullptr, VK_TRUE};
  VkRenderPassSubpassFeedbackInfoEXT answers[2] = {};
  constexpr auto asks = VK_STRUCTURE_TYPE_RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT;
  const VkRenderPassSubpassFeedbackCreateInfoEXT questions[] = {
      {asks, nullptr, answers}, {asks, twist == "subpass" ? &disallow : nullptr, answers + 1}};
  const VkSubpassDescription2 subpasses[] = {{.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                              .pNext = questions,
                                              .colorAttachmentCount = count - 1,
                                              .pColorAttachments = uses.data()},
                                             {.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                              .pNext = questions + 1,
                                              .inputAttachmentCount = count - 1,
                                              .pInputAttachments = uses.data(),
                                              .colorAttachmentCount = 1,
                                              .pColorAttachments = &uses.back()}};
  const VkSubpassDependency2 dependency{
      .sType = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
      .dstSubpass = 1,
      .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
      .dependencyFlags = twist == "global" ? 0U : VkDependencyFlags{VK_DEPENDENCY_BY_REGION_BIT}};
  VkRenderPassCreationFeedbackInfoEXT answer{};
  const VkRenderPassCreationFeedbackCreateInfoEXT question{
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT,
      twist == "pass" ? &disallow : nullptr, &answer};
  const VkRenderPassCreateInfo2 info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                     &question,
                                     0,
                                     count,
                                     attachments.data(),
                                     2,
                                     subpasses,
                                     1,
                                     &dependency};
  VkRenderPass pass = VK_NULL_HANDLE;
  must(VK(CreateRenderPass2)(device, &info, nullptr, &pass));
  std::printf("%u %d %d %u\n", answer.postMergeSubpassCount, answers[0].subpassMergeStatus,
              answers[1].subpassMergeStatus, answers[1].postMergeIndex);
}

// What the host sees of a value that it wrote and the device copied, for each step left out.
void copy_through_cached_memory() {
  const auto [buffer, range, words] = host_buffer(VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  const VkBufferCopy region{0, 4, 4};
  VkCommandBuffer copy =
      recorded([&](VkCommandBuffer to) { VK(CmdCopyBuffer)(to, buffer, buffer, 1, &region); });
  for (const std::string_view left_out : {"nothing", "flush", "invalidate"}) {
    words[0] = words[1] = 0;
    must(VK(FlushMappedMemoryRanges)(device, 1, &range));
    words[0] = 7;
    if (left_out != "flush") must(VK(FlushMappedMemoryRanges)(device, 1, &range));
    run(copy);
    if (left_out != "invalidate") must(VK(InvalidateMappedMemoryRanges)(device, 1, &range));
    std::printf("%u ", words[1]);
  }
}

// Its last level is 16 pixels square.
Target create_target(VkMemoryPropertyFlags flags, VkImageUsageFlags usage, uint32_t levels,
                     uint32_t layers) {
  const uint32_t side = 16U << (levels - 1);
  return create_image(VK_FORMAT_R8G8B8A8_UNORM, {side, side},
                      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | usage, flags, levels, layers);
}

Target transient_target(VkMemoryPropertyFlags flags) {
  return create_target(flags, VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT, 1, 1);
}

void empty_pass(VkCommandBuffer commands, const Target& target, VkAttachmentStoreOp store) {
  const VkRenderingAttachmentInfo colour{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = target.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                         .storeOp = store};
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, {16, 16}},
                             .layerCount = 1,
                             .colorAttachmentCount = 1,
                             .pColorAttachments = &colour};
  VK(CmdBeginRendering)(commands, &info);
  VK(CmdEndRendering)(commands);
}

// The commitment after a pass that does not store, then after one that does.
void commit() {
  const Target target = transient_target(VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
  for (const auto store : {VK_ATTACHMENT_STORE_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_STORE}) {
    run(recorded([&](VkCommandBuffer commands) { empty_pass(commands, target, store); }));
    VkDeviceSize bytes = 0;
    VK(GetDeviceMemoryCommitment)(device, target.memory, &bytes);
    std::printf("%d ", bytes > 0);
  }
}

// The number of passes; then after each, the result code; then the counters.
void count(bool lock) {
  const uint32_t indices[] = {1, 3};
  const VkQueryPoolPerformanceCreateInfoKHR chosen{
      VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, nullptr, 0, 2, indices};
  uint32_t passes = 0;
  VK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)(physical, &chosen, &passes);
  std::printf("%u ", passes);
  const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &chosen, 0,
                                   VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR, 1};
  VkQueryPool pool = VK_NULL_HANDLE;
  must(VK(CreateQueryPool)(device, &info, nullptr, &pool));
  const VkAcquireProfilingLockInfoKHR wish{VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
  if (lock) must(VK(AcquireProfilingLockKHR)(device, &wish));
  const Target target = transient_target(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  VkCommandBuffer commands = recorded([&](VkCommandBuffer to) {
    VK(CmdBeginQuery)(to, pool, 0, 0);
    empty_pass(to, target, VK_ATTACHMENT_STORE_OP_STORE);
    VK(CmdEndQuery)(to, pool, 0);
  });
  VkPerformanceCounterResultKHR results[2] = {};
  for (uint32_t pass = 0; pass < passes; ++pass) {
    const VkPerformanceQuerySubmitInfoKHR which{VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
                                                nullptr, pass};
    run(commands, &which);
    std::printf("%d ", VK(GetQueryPoolResults)(device, pool, 0, 1, sizeof results, results,
                                               sizeof results, 0));
  }
  for (const auto& result : results) std::printf("%u ", static_cast<uint32_t>(result.uint64));
}

// Multiview, its most views, the most indirect draws, and whether vertices may be RGB8 and RGBA8.
void print_engine_limits() {
  VkPhysicalDeviceMultiviewFeatures multiview{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &multiview};
  VK(GetPhysicalDeviceFeatures2)(physical, &features);
  VkPhysicalDeviceMultiviewProperties views{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &views};
  VK(GetPhysicalDeviceProperties2)(physical, &properties);
  std::printf("%u %u %u", multiview.multiview, views.maxMultiviewViewCount,
              properties.properties.limits.maxDrawIndirectCount);
  for (const VkFormat format : {VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8A8_UNORM}) {
    VkFormatProperties offered;
    VK(GetPhysicalDeviceFormatProperties)(physical, format, &offered);
    std::printf(" %d", (offered.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT) != 0);
  }
}

// The registry's device commands that the device has, under any of their names.
void list_commands() {
#define COMMAND(name) "vk" #name,
#define ALIAS(core_name, name) COMMAND(name)
  for (const char* name : {TILEPROOF_DEVICE_COMMANDS(COMMAND) TILEPROOF_DEVICE_ALIASES(ALIAS)}) {
    if (VK(GetDeviceProcAddr)(device, name)) std::puts(name);
  }
#undef ALIAS
#undef COMMAND
}

// Submits a label twice, with or without a pass over a named image.
void mark_frame(bool with_pass) {
  const Target target = transient_target(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, VK_OBJECT_TYPE_IMAGE,
                                           reinterpret_cast<uint64_t>(target.image), "target"};
  must(VK(SetDebugUtilsObjectNameEXT)(device, &name));
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "frame"};
  VkCommandBuffer commands = recorded([&](VkCommandBuffer to) {
    VK(CmdInsertDebugUtilsLabelEXT)(to, &label);
    if (with_pass) empty_pass(to, target, VK_ATTACHMENT_STORE_OP_STORE);
  });
  run(commands);
  run(commands);
}

// Whether the last texel changed in each of two layers of each of two levels. A pass does not
// store the last of the four, or else a barrier discards the second level.
void lose_contents(bool by_pass) {
  constexpr auto colour = VK_IMAGE_ASPECT_COLOR_BIT;
  constexpr auto general = VK_IMAGE_LAYOUT_GENERAL;
  const Target target =
      create_target(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, 2, 2);
  const HostBuffer texels = host_buffer(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  run(recorded([&](VkCommandBuffer to) {
    const VkImageSubresourceRange all{colour, 0, 2, 0, 2};
    const VkClearColorValue zero{};
    transition(to, target.image, all, VK_IMAGE_LAYOUT_UNDEFINED);
    VK(CmdClearColorImage)(to, target.image, general, &zero, 1, &all);
    transition(to, target.image, all, general);
    if (by_pass) {
      empty_pass(to, target, VK_ATTACHMENT_STORE_OP_DONT_CARE);
    } else {
      transition(to, target.image, {colour, 1, 1, 0, VK_REMAINING_ARRAY_LAYERS},
                 VK_IMAGE_LAYOUT_UNDEFINED);
    }
    transition(to, target.image, all, general);
    for (uint32_t i = 0; i < 4; ++i) {
      const uint32_t level = i / 2;
      const int last = (32 >> level) - 1;
      const VkBufferImageCopy region{.bufferOffset = i * sizeof(uint32_t),
                                     .imageSubresource = {colour, level, i % 2, 1},
                                     .imageOffset = {last, last, 0},
                                     .imageExtent = {1, 1, 1}};
      VK(CmdCopyImageToBuffer)(to, target.image, general, texels.handle, 1, &region);
    }
  }));
  for (int i = 0; i < 4; ++i) std::printf("%d ", texels.words[i] != 0);
}

}  // namespace

// layer_probe EXTENSION|- [merge COUNT SAMPLES TWIST | cached | commit | count | count_unlocked |
//                          commands | mark | mark_pass | lose_by_barrier | lose_by_pass |
//                          imageless | engine_limits]
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the test shows it.
  const std::string_view question = argc > 2 ? argv[2] : "";
  const VkPhysicalDeviceImagelessFramebufferFeatures imageless{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES, nullptr, VK_TRUE};
  open_device(argv[1][0] == '-' ? nullptr : argv[1],
              question == "imageless" ? &imageless : nullptr);
  if (question == "engine_limits") print_engine_limits();
  if (question == "merge") merge(std::stoi(argv[3]), std::stoi(argv[4]), argv[5]);
  if (question == "cached") copy_through_cached_memory();
  if (question == "commit") commit();
  if (question.starts_with("count")) count(question == "count");
  if (question == "commands") list_commands();
  if (question.starts_with("mark")) mark_frame(question == "mark_pass");
  if (question.starts_with("lose")) lose_contents(question == "lose_by_pass");
}
