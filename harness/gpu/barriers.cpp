// An encoder's barriers and events, in both generations of their commands.
#include "gpu/encoder.h"

namespace tileproof::gpu {
namespace {

template <class Info>
Info with_image(Info info, Surface surface, VkImageLayout from, VkImageLayout to) {
  info.oldLayout = from;
  info.newLayout = to;
  info.srcQueueFamilyIndex = info.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
  info.image = surface.image->handle();
  info.subresourceRange = surface.range();
  return info;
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

// An event is reset once it has been waited for, so that its commands can be submitted again.
void Encoder::image_barrier(const Barrier& barrier, Surface surface, VkImageLayout from,
                            VkImageLayout to) {
  VkEvent event = VK_NULL_HANDLE;
  const bool has_producer = barrier.from_stages != VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  if (has_producer &&
      (ways_.barriers == way::Barriers::events || ways_.barriers == way::Barriers::events2)) {
    VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (ways_.has_sync2()) info.flags = VK_EVENT_CREATE_DEVICE_ONLY_BIT;
    const auto made = std::make_shared<Handle<VkEvent>>(TILEPROOF_CREATE(device_, Event, info));
    keep(made);
    event = *made;
  }
  if (ways_.has_sync2()) {
    const auto image = with_image(
        second_generation<VkImageMemoryBarrier2>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, barrier),
        surface, from, to);
    const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                      .imageMemoryBarrierCount = 1,
                                      .pImageMemoryBarriers = &image};
    if (event == VK_NULL_HANDLE) return record(&DeviceTable::CmdPipelineBarrier2, &dependency);
    record(&DeviceTable::CmdSetEvent2, event, &dependency);
    record(&DeviceTable::CmdWaitEvents2, 1, &event, &dependency);
    return record(&DeviceTable::CmdResetEvent2, event, barrier.to_stages);
  }
  const auto image = with_image(
      first_generation<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, barrier),
      surface, from, to);
  if (event == VK_NULL_HANDLE) {
    return record(&DeviceTable::CmdPipelineBarrier, barrier.from_stages, barrier.to_stages, 0, 0,
                  nullptr, 0, nullptr, 1, &image);
  }
  record(&DeviceTable::CmdSetEvent, event, barrier.from_stages);
  record(&DeviceTable::CmdWaitEvents, 1, &event, barrier.from_stages, barrier.to_stages, 0, nullptr,
         0, nullptr, 1, &image);
  record(&DeviceTable::CmdResetEvent, event, barrier.to_stages);
}

void Encoder::transition(Surface surface, const Access& next, bool is_replaced) {
  if (primary) return primary->transition(surface, next, is_replaced);
  if (!surface.has_one_last_access()) {
    for (const Surface& each : surface.singles()) transition(each, next, is_replaced);
    return;
  }
  const Access last = surface.last_access();
  Access now = next;
  const bool only_reads_on =
      ways_.is_narrow() && last.layout == next.layout && (last.writes | next.writes) == 0;
  if (only_reads_on) now |= last;
  if (!only_reads_on || now != last) {
    const bool discards = is_replaced && ways_.is_narrow();
    image_barrier(Barrier::between(last, next), surface,
                  discards ? VK_IMAGE_LAYOUT_UNDEFINED : last.layout, next.layout);
  }
  for (const Surface& each : surface.singles()) each.last_access() = now;
}

}  // namespace tileproof::gpu
