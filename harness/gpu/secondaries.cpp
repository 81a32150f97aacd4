#include "gpu/secondaries.h"

#include <future>

#include "gpu/renderer.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

constexpr size_t kRecordingThreads = 3;

std::shared_ptr<Recorded> record_one(Encoder& primary, const CommandPool& pool,
                                     const SecondaryWork& work, bool names_framebuffer) {
  const Destination outside;
  const Destination& to = work.destination ? *work.destination : outside;
  VkCommandBufferInheritanceInfo inherited{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
      .renderPass = to.render_pass,
      .subpass = to.subpass};
  if (to.render_pass != VK_NULL_HANDLE && names_framebuffer)
    inherited.framebuffer = primary.framebuffers().back();
  VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .viewMask = to.view_mask,
      .colorAttachmentCount = count_of(to.color_formats),
      .pColorAttachmentFormats = to.color_formats.data(),
      .depthAttachmentFormat = to.depth_format,
      .stencilAttachmentFormat = to.stencil_format,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(to.samples)};
  VkRenderingAttachmentLocationInfo locations = to.maps.location_info();
  VkRenderingInputAttachmentIndexInfo input_indices = to.maps.input_info();
  if (work.destination && to.render_pass == VK_NULL_HANDLE) chain(inherited, rendering);
  if (!to.maps.locations.empty()) chain(inherited, locations);
  if (!to.maps.input_indices.empty()) chain(inherited, input_indices);

  const VkCommandBufferUsageFlags usage =
      (work.destination ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0) |
      (work.is_reused ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0);
  auto recorded = std::make_shared<Recorded>(primary, pool, usage, inherited);
  if (!work.destination) recorded->encoder.primary = &primary;
  work.record(recorded->encoder);
  recorded->submission.end();
  return recorded;
}

}  // namespace

std::vector<VkCommandBuffer> record_secondaries(Encoder& primary,
                                                const std::vector<SecondaryWork>& work) {
  std::vector<std::shared_ptr<Recorded>> recorded(work.size());
  // A framebuffer is only a hint, which engines give or do not.
  const auto record_share = [&](const CommandPool& pool, size_t first, size_t step) {
    for (size_t i = first; i < work.size(); i += step)
      recorded[i] = record_one(primary, pool, work[i], i % 2 == 0);
  };
  if (primary.ways().buffers == way::Buffers::threads) {
    // A scribe hears one thread after another, so that its notes are always the same.
    Scribe* scribe = primary.device().scribe;
    std::vector<std::future<std::vector<std::string>>> threads;
    for (size_t number = 0; number < std::min(kRecordingThreads, work.size()); ++number) {
      threads.push_back(std::async(
          scribe ? std::launch::deferred : std::launch::async,
          [&, number, own = &activity(), pool = &primary.resources().pool_of_thread(number)] {
            keep_activity_in(*own);
            if (scribe) scribe->note_thread(number + 1);
            record_share(*pool, number, kRecordingThreads);
            return take_validation_messages();
          }));
    }
    for (auto& thread : threads) keep_validation_messages(thread.get());
    if (scribe) scribe->note_thread(0);
  } else {
    record_share(primary.resources().commands, 0, 1);
  }
  std::vector<VkCommandBuffer> buffers;
  for (const auto& each : recorded) {
    buffers.push_back(each->submission.commands());
    primary.keep(each);
  }
  return buffers;
}

void execute(Encoder& primary, std::span<const VkCommandBuffer> secondaries) {
  const KnownFalseAlarm same_layout(primary.ways().layouts == way::Layouts::generic,
                                    {"UNASSIGNED-vkCmdExecuteCommands-commandBuffer-00001"});
  primary.record(&DeviceTable::CmdExecuteCommands, count_of(secondaries), secondaries.data());
  primary.bound = {};
}

}  // namespace tileproof::gpu
