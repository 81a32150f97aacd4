// layer_painter WIDTH HEIGHT transient|kept plain|engine
// Draws the rectangles that standard input lists, and writes the picture as raw RGBA8. Every draw
// goes to the picture and to a G-buffer, which the fetch shader reads. The commands:
//   pass LOAD_OP
//   clear_depth
//   draw LEFT TOP RIGHT BOTTOM R G B A DEPTH SHADER DEPTH_OP DEPTH_WRITE STENCIL_OP WRITE_MASK
// `engine` gives the same picture by other means: a secondary for each pass, indexed indirect
// draws, dynamic depth state against contrary static values, and two calls of vkQueueSubmit2.
#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "calls.h"

namespace {

constexpr VkFormat colour_formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM};
constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT_S8_UINT;
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkShaderStageFlags both_stages =
    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr VkClearValue farthest{.depthStencil = {1, 0}};

const std::vector<uint32_t> vertex_shader{
#include "quad.inc"
};
const std::vector<uint32_t> fragment_shaders[] = {{
#include "flat.inc"
                                                  },
                                                  {
#include "holes.inc"
                                                  },
                                                  {
#include "position.inc"
                                                  },
                                                  {
#include "fetch.inc"
                                                  }};

bool as_engine = false;

using Quad = std::array<float, 9>;
using State = std::array<uint32_t, 5>;

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage,
                                         const std::vector<uint32_t>& code) {
  const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        code.size() * sizeof code[0], code.data()};
  VkPipelineShaderStageCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                       .stage = stage,
                                       .pName = "main"};
  must(VK(CreateShaderModule)(device, &module, nullptr, &info.module));
  return info;
}

VkPipeline create_pipeline(VkPipelineLayout layout, State state) {
  const auto [shader, depth_op, depth_write, stencil_op, write_mask] = state;
  const VkPipelineShaderStageCreateInfo stages[] = {
      stage_of(VK_SHADER_STAGE_VERTEX_BIT, vertex_shader),
      stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shaders[shader])};
  const VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                              nullptr,
                                              0,
                                              2,
                                              colour_formats,
                                              depth_format,
                                              depth_format};
  const VkPipelineVertexInputStateCreateInfo vertices{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkStencilOpState face{.compareOp = static_cast<VkCompareOp>(stencil_op)};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = !as_engine,
      .depthWriteEnable = as_engine ? !depth_write : depth_write,
      .depthCompareOp = as_engine ? VK_COMPARE_OP_NEVER : static_cast<VkCompareOp>(depth_op),
      .stencilTestEnable = VK_TRUE,
      .front = face,
      .back = face};
  const VkPipelineColorBlendAttachmentState masks[] = {{.colorWriteMask = write_mask},
                                                       {.colorWriteMask = write_mask}};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 2,
      .pAttachments = masks};
  const VkDynamicState states[] = {
      VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
      VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP};
  const VkPipelineDynamicStateCreateInfo dynamic{
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, as_engine ? 5U : 2U,
      states};
  const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          &formats,
                                          0,
                                          2,
                                          stages,
                                          &vertices,
                                          &assembly,
                                          nullptr,
                                          &viewport,
                                          &rasterization,
                                          &multisample,
                                          &depth,
                                          &blend,
                                          &dynamic,
                                          layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  must(VK(CreateGraphicsPipelines)(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  return pipeline;
}

// The layout of all pipelines, and a set with the G-buffer as an input.
struct Interface {
  VkPipelineLayout layout;
  VkDescriptorSet set;
};

Interface create_interface(VkImageView gbuffer) {
  constexpr auto type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  const VkDescriptorSetLayoutBinding binding{0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding};
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  must(VK(CreateDescriptorSetLayout)(device, &set_info, nullptr, &set_layout));
  const VkPushConstantRange range{both_stages, 0, sizeof(Quad)};
  const VkPipelineLayoutCreateInfo info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &range};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  must(VK(CreatePipelineLayout)(device, &info, nullptr, &layout));

  const VkDescriptorPoolSize size{type, 1};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorSetAllocateInfo wish{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                   VK_NULL_HANDLE, 1, &set_layout};
  must(VK(CreateDescriptorPool)(device, &pool, nullptr, &wish.descriptorPool));
  const VkDescriptorImageInfo image{VK_NULL_HANDLE, gbuffer, general};
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .descriptorCount = 1,
                             .descriptorType = type,
                             .pImageInfo = &image};
  must(VK(AllocateDescriptorSets)(device, &wish, &write.dstSet));
  VK(UpdateDescriptorSets)(device, 1, &write, 0, nullptr);
  return {layout, write.dstSet};
}

struct Canvas {
  VkRect2D area;
  Target picture;
  Target gbuffer;
  Target depth;
};

void wait_for_attachments(VkCommandBuffer commands, const Canvas& canvas, VkImageLayout from) {
  transition(commands, canvas.picture.image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}, from);
  transition(commands, canvas.gbuffer.image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}, from);
  transition(commands, canvas.depth.image, {depth_and_stencil, 0, 1, 0, 1}, from);
}

void begin_pass(VkCommandBuffer commands, const Canvas& canvas, VkAttachmentLoadOp load) {
  const auto discarded = [](const Target& target, VkClearValue value) {
    return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                     .imageView = target.view,
                                     .imageLayout = general,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                     .clearValue = value};
  };
  VkRenderingAttachmentInfo colours[] = {discarded(canvas.picture, {}),
                                         discarded(canvas.gbuffer, {})};
  colours[0].loadOp = load;
  colours[0].storeOp = VK_ATTACHMENT_STORE_OP_STORE;
  const VkRenderingAttachmentInfo depth = discarded(canvas.depth, farthest);
  const VkRenderingFlags flags =
      as_engine ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0;
  const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO,
                             nullptr,
                             flags,
                             canvas.area,
                             1,
                             0,
                             2,
                             colours,
                             &depth,
                             &depth};
  VK(CmdBeginRendering)(commands, &info);
}

void wait_for_earlier_draws(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
  VK(CmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                         VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_DEPENDENCY_BY_REGION_BIT, 1,
                         &barrier, 0, nullptr, 0, nullptr);
}

// An indirect command for one quad, and after it the quad's indices.
VkBuffer create_quad_buffer() {
  const HostBuffer buffer =
      host_buffer(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 256,
                  VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
  std::ranges::copy(std::array{4, 1, 5, 0, 0, 0, 1, 2, 3}, buffer.words);
  return buffer.handle;
}

void draw_from_script(VkCommandBuffer commands, VkPipelineLayout layout, VkBuffer quad_buffer) {
  static std::map<State, VkPipeline> pipelines;
  Quad quad;
  State state;
  for (float& number : quad) std::cin >> number;
  for (uint32_t& number : state) std::cin >> number;
  VkPipeline& pipeline = pipelines[state];
  if (!pipeline) pipeline = create_pipeline(layout, state);
  wait_for_earlier_draws(commands);
  VK(CmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  VK(CmdPushConstants)(commands, layout, both_stages, 0, sizeof quad, quad.data());
  if (!as_engine) return VK(CmdDraw)(commands, 4, 1, 0, 0);
  const auto [shader, depth_op, depth_write, stencil_op, write_mask] = state;
  VK(CmdSetDepthTestEnable)(commands, VK_TRUE);
  VK(CmdSetDepthWriteEnable)(commands, depth_write);
  VK(CmdSetDepthCompareOp)(commands, static_cast<VkCompareOp>(depth_op));
  VK(CmdBindIndexBuffer)(commands, quad_buffer, 0, VK_INDEX_TYPE_UINT32);
  VK(CmdDrawIndexedIndirect)(commands, quad_buffer, 0, 1, 0);
}

// Reads up to and with the word that starts the next pass.
void fill_pass(VkCommandBuffer commands, VkRect2D area, Interface interface, VkBuffer quad_buffer) {
  const auto [width, height] = area.extent;
  const VkViewport viewport{0, 0, static_cast<float>(width), static_cast<float>(height), 0, 1};
  VK(CmdSetViewport)(commands, 0, 1, &viewport);
  VK(CmdSetScissor)(commands, 0, 1, &area);
  VK(CmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, interface.layout, 0, 1,
                            &interface.set, 0, nullptr);
  for (std::string command; std::cin >> command && command != "pass";) {
    if (command == "clear_depth") {
      const VkClearAttachment target{VK_IMAGE_ASPECT_DEPTH_BIT, 0, farthest};
      const VkClearRect rect{area, 0, 1};
      VK(CmdClearAttachments)(commands, 1, &target, 1, &rect);
    } else {
      draw_from_script(commands, interface.layout, quad_buffer);
    }
  }
}

void follow_script(VkCommandBuffer commands, const Canvas& canvas) {
  const Interface interface = create_interface(canvas.gbuffer.view);
  VkBuffer quad_buffer = create_quad_buffer();
  const auto fill = [&](VkCommandBuffer to) { fill_pass(to, canvas.area, interface, quad_buffer); };
  const VkCommandBufferInheritanceRenderingInfo formats{
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      nullptr,
      0,
      0,
      2,
      colour_formats,
      depth_format,
      depth_format,
      VK_SAMPLE_COUNT_1_BIT};
  const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                 &formats};

  wait_for_attachments(commands, canvas, VK_IMAGE_LAYOUT_UNDEFINED);
  std::string first_word;
  std::cin >> first_word;
  for (int load = 0; std::cin >> load;) {
    begin_pass(commands, canvas, static_cast<VkAttachmentLoadOp>(load));
    if (as_engine) {
      VkCommandBuffer secondary = recorded(fill, &inherited);
      VK(CmdExecuteCommands)(commands, 1, &secondary);
    } else {
      fill(commands);
    }
    VK(CmdEndRendering)(commands);
    wait_for_attachments(commands, canvas, general);
  }
}

void run_twice(VkCommandBuffer commands) {
  VkQueue queue = VK_NULL_HANDLE;
  VK(GetDeviceQueue)(device, 0, 0, &queue);
  const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                         commands};
  const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           .commandBufferInfoCount = 1,
                           .pCommandBufferInfos = &buffer};
  for (int i = 0; i < 2; ++i) {
    must(VK(QueueSubmit2)(queue, 1, &info, VK_NULL_HANDLE));
    must(VK(QueueWaitIdle)(queue));
  }
}

// In a submission of its own, with a region for each strip.
void print_picture(const Canvas& canvas) {
  constexpr uint32_t strip_rows = 64;
  const auto [width, height] = canvas.area.extent;
  const VkDeviceSize row = width * sizeof(uint32_t);
  const HostBuffer pixels = host_buffer(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, row * height);
  std::fill_n(pixels.words, width * height, 0);
  std::vector<VkBufferImageCopy> strips;
  for (uint32_t y = 0; y < height; y += strip_rows) {
    strips.push_back({row * y,
                      0,
                      0,
                      {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                      {0, static_cast<int>(y), 0},
                      {width, std::min(strip_rows, height - y), 1}});
  }
  run(recorded([&](VkCommandBuffer commands) {
    VK(CmdCopyImageToBuffer)(commands, canvas.picture.image, general, pixels.handle, strips.size(),
                             strips.data());
  }));
  std::fwrite(pixels.words, row, height, stdout);
}

}  // namespace

int main(int, char** argv) {  // NOLINT(bugprone-exception-escape): the test shows it.
  VkPhysicalDeviceDynamicRenderingLocalReadFeatures local_read{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES, nullptr, VK_TRUE};
  const VkPhysicalDeviceVulkan13Features core{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = &local_read,
      .synchronization2 = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  open_device(VK_KHR_DYNAMIC_RENDERING_LOCAL_READ_EXTENSION_NAME, &core);
  as_engine = std::string_view(argv[4]) == "engine";

  const VkExtent2D size{static_cast<uint32_t>(std::stoi(argv[1])),
                        static_cast<uint32_t>(std::stoi(argv[2]))};
  const VkImageUsageFlags lifetime =
      std::string_view(argv[3]) == "transient" ? VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT : 0;
  constexpr VkImageUsageFlags colour =
      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  const auto image = [&](VkFormat format, VkImageUsageFlags usage) {
    return create_image(format, size, usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  };
  const Canvas canvas{{{}, size},
                      image(colour_formats[0], colour | VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
                      image(colour_formats[1], colour | lifetime),
                      image(depth_format, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | lifetime)};
  VkCommandBuffer commands = recorded([&](VkCommandBuffer to) { follow_script(to, canvas); });
  if (as_engine) {
    run_twice(commands);
  } else {
    run(commands);
  }
  print_picture(canvas);
}
