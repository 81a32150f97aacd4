// An encoder's barriers and events, in both generations of their commands.
#include <algorithm>

#include "gpu/encoder.h"

namespace tileproof::gpu {
namespace {

// The generic layouts mean the same for depth and for stencil, so each gets a barrier of its own.
template <class Info>
std::vector<Info> with_image(Info info, const Ways& ways, Surface surface, VkImageLayout from,
                             VkImageLayout to) {
  info.oldLayout = from;
  info.newLayout = to;
  info.srcQueueFamilyIndex = info.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
  info.image = surface.image->handle();
  info.subresourceRange = surface.range();
  if (ways.layouts != way::Layouts::generic || !has_two_aspects(surface.format())) return {info};
  std::vector both{info, info};
  both[0].subresourceRange.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
  both[1].subresourceRange.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
  return both;
}

template <class Info>
Info second_generation(VkStructureType type, const Barrier& barrier) {
  return {type, nullptr, barrier.from_stages, barrier.writes, barrier.to_stages, barrier.accesses};
}

template <class Info>
Info first_generation(VkStructureType type, const Barrier& barrier) {
  return {type, nullptr, static_cast<VkAccessFlags>(barrier.writes),
          static_cast<VkAccessFlags>(barrier.accesses)};
}

}  // namespace

void Encoder::barrier(const Barrier& barrier) const {
  if (!ways_.has_sync2()) {
    const auto memory =
        first_generation<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER, barrier);
    return record(&DeviceTable::CmdPipelineBarrier, barrier.from_stages, barrier.to_stages,
                  barrier.flags, 1, &memory, 0, nullptr, 0, nullptr);
  }
  const auto memory =
      second_generation<VkMemoryBarrier2>(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, barrier);
  const VkDependencyInfo dependency{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, barrier.flags, 1,
                                    &memory};
  record(&DeviceTable::CmdPipelineBarrier2, &dependency);
}

void Encoder::full_barrier() const {
  barrier({VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT});
}

// Synchronization validation misjudges events in a frame's later submissions, and those for one
// level or layer of depth with stencil.
bool Encoder::waits_by_event(Surface surface) const {
  const ImageSpec& spec = surface.image->spec;
  return ways_.has_events() && !has_several_submits_ &&
         !(has_two_aspects(spec.format) && spec.levels * spec.layers > 1);
}

VkEvent Encoder::new_event() {
  VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  if (ways_.has_sync2()) info.flags = VK_EVENT_CREATE_DEVICE_ONLY_BIT;
  const auto made = std::make_shared<Handle<VkEvent>>(TILEPROOF_CREATE(device_, Event, info));
  keep(made);
  return *made;
}

// The second generation has to know the whole barrier when it sets an event, so that is set late.
void Encoder::signal_written(Surface surface) {
  if (ways_.has_sync2() || !waits_by_event(surface) || !surface.has_one_last_access() ||
      surface.last_access().writes == 0 ||
      std::ranges::count(signals_, surface, &Signal::surface)) {
    return;
  }
  const Signal& signal = signals_.emplace_back(Signal{surface, surface.last_access(), new_event()});
  record(&DeviceTable::CmdSetEvent, signal.event, signal.access.stages);
}

VkEvent Encoder::take_signal(Surface surface) {
  const auto own = std::ranges::find(signals_, surface, &Signal::surface);
  const bool is_current = own != signals_.end() && own->access == surface.last_access();
  VkEvent event = is_current ? own->event : VkEvent{};
  std::erase_if(signals_, [&](const Signal& each) { return each.surface.image == surface.image; });
  return event;
}

// An event is reset once it has been waited for, so that its commands can be submitted again.
void Encoder::image_barrier(const Barrier& barrier, Surface surface, VkImageLayout from,
                            VkImageLayout to, VkEvent set_earlier) {
  const bool wants_event =
      waits_by_event(surface) && barrier.from_stages != VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VkEvent event = wants_event && set_earlier == VK_NULL_HANDLE ? new_event() : set_earlier;
  if (ways_.has_sync2()) {
    const auto images = with_image(
        second_generation<VkImageMemoryBarrier2>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, barrier),
        ways_, surface, from, to);
    const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                      .imageMemoryBarrierCount = count_of(images),
                                      .pImageMemoryBarriers = images.data()};
    if (event == VK_NULL_HANDLE) return record(&DeviceTable::CmdPipelineBarrier2, &dependency);
    record(&DeviceTable::CmdSetEvent2, event, &dependency);
    record(&DeviceTable::CmdWaitEvents2, 1, &event, &dependency);
    return record(&DeviceTable::CmdResetEvent2, event, barrier.to_stages);
  }
  const auto images = with_image(
      first_generation<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, barrier),
      ways_, surface, from, to);
  if (event == VK_NULL_HANDLE) {
    return record(&DeviceTable::CmdPipelineBarrier, barrier.from_stages, barrier.to_stages, 0, 0,
                  nullptr, 0, nullptr, count_of(images), images.data());
  }
  if (set_earlier == VK_NULL_HANDLE) record(&DeviceTable::CmdSetEvent, event, barrier.from_stages);
  record(&DeviceTable::CmdWaitEvents, 1, &event, barrier.from_stages, barrier.to_stages, 0, nullptr,
         0, nullptr, count_of(images), images.data());
  // The validation layer does not follow the stages of an event from an earlier command buffer.
  record(&DeviceTable::CmdResetEvent, event,
         set_earlier == VK_NULL_HANDLE ? barrier.to_stages
                                       : VkPipelineStageFlags{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
}

void Encoder::transition(Surface surface, const Access& next, bool is_replaced) {
  if (primary) return primary->transition(surface, next, is_replaced);
  if (!surface.has_one_last_access()) {
    for (const Surface& each : surface.singles()) transition(each, next, is_replaced);
    return;
  }
  const Access last = surface.last_access();
  VkEvent set_earlier = take_signal(surface);
  Access now = next;
  const bool only_reads_on =
      ways_.is_narrow() && last.layout == next.layout && (last.writes | next.writes) == 0;
  if (only_reads_on) now |= last;
  if (!only_reads_on || now != last) {
    const bool discards = is_replaced && ways_.is_narrow();
    image_barrier(Barrier::between(last, next), surface,
                  discards ? VK_IMAGE_LAYOUT_UNDEFINED : last.layout, next.layout, set_earlier);
  }
  for (const Surface& each : surface.singles()) each.last_access() = now;
}

}  // namespace tileproof::gpu
