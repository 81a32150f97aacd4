// Copies, blits and resolves. A `2` command meets the same hook as its first form.
#include <cstring>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

template <class Region>
using TransferHook = bool (*Hooks::*)(Recorder&, Transfer<Region>&);

// A region of a `2` command is that of the first form, after sType and pNext.
template <class Given>
void* members_of(Given& region) {
  if constexpr (requires { region.pNext; }) {
    return reinterpret_cast<char*>(&region) + sizeof(VkBaseInStructure);
  } else {
    return &region;
  }
}

// The regions of one command as the faults leave them.
template <class Region, class Given>
struct Edited {
  Edited(VkCommandBuffer commands, TransferHook<Region> hook, Transfer<Region> ends,
         const Given* given, uint32_t count)
      : filter(ends.filter) {
    for (Given region : std::span(given, count)) {
      Transfer<Region> transfer = ends;
      transfer.second_form = !std::is_same_v<Region, Given>;
      std::memcpy(&transfer.region, members_of(region), sizeof(Region));
      fire(hook, recorder_of(commands), transfer);
      if (!transfer.happens) continue;
      std::memcpy(members_of(region), &transfer.region, sizeof(Region));
      regions.push_back(region);
      transfers.push_back(transfer);
      filter = transfer.filter;
    }
  }

  // For a `2` command. Returns whether any region is left.
  template <class Info, class Command>
  bool record(Command command, VkCommandBuffer commands, Info info) const {
    info.regionCount = regions.size();
    info.pRegions = regions.data();
    if constexpr (requires { info.filter; }) info.filter = filter;
    if (!regions.empty()) command(commands, &info);
    return !regions.empty();
  }

  std::vector<Given> regions;
  std::vector<Transfer<Region>> transfers;
  VkFilter filter;
};

template <class Region>
Transfer<Region> between_images(VkImage from, VkImage to, VkImageLayout to_layout,
                                VkFilter filter = VK_FILTER_NEAREST) {
  return {.from = surface_of(from), .to = surface_of(to), .to_layout = to_layout, .filter = filter};
}

template <auto hook, auto command, class Region>
void image_to_image(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                    VkImageLayout to_layout, uint32_t count, const Region* regions) {
  const Edited edited(commands, hook, between_images<Region>(from, to, to_layout), regions, count);
  if (edited.regions.empty()) return;
  (device_of(commands).*command)(commands, from, from_layout, to, to_layout, edited.regions.size(),
                                 edited.regions.data());
}

template <auto hook, auto command, class Region, class Info>
void image_to_image2(VkCommandBuffer commands, const Info* info) {
  Transfer ends = between_images<Region>(info->srcImage, info->dstImage, info->dstImageLayout);
  if constexpr (requires { info->filter; }) ends.filter = info->filter;
  Edited(commands, hook, ends, info->pRegions, info->regionCount)
      .record(device_of(commands).*command, commands, *info);
}

void blit(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
          VkImageLayout to_layout, uint32_t count, const VkImageBlit* regions, VkFilter filter) {
  const Edited edited(commands, &Hooks::blit,
                      between_images<VkImageBlit>(from, to, to_layout, filter), regions, count);
  if (edited.regions.empty()) return;
  device_of(commands).CmdBlitImage(commands, from, from_layout, to, to_layout,
                                   edited.regions.size(), edited.regions.data(), edited.filter);
}

void upload(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout layout,
            uint32_t count, const VkBufferImageCopy* regions) {
  const Edited edited(commands, &Hooks::upload, {.to = surface_of(image), .to_layout = layout},
                      regions, count);
  if (edited.regions.empty()) return;
  device_of(commands).CmdCopyBufferToImage(commands, buffer, image, layout, edited.regions.size(),
                                           edited.regions.data());
}

void upload2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2* info) {
  Edited(commands, &Hooks::upload,
         {.to = surface_of(info->dstImage), .to_layout = info->dstImageLayout}, info->pRegions,
         info->regionCount)
      .record(device_of(commands).CmdCopyBufferToImage2, commands, *info);
}

void after_read_back(VkCommandBuffer commands,
                     const std::vector<Transfer<VkBufferImageCopy>>& transfers) {
  for (const auto& done : transfers) fire(&Hooks::after_read_back, recorder_of(commands), done);
}

void read_back(VkCommandBuffer commands, VkImage image, VkImageLayout layout, VkBuffer buffer,
               uint32_t count, const VkBufferImageCopy* regions) {
  const Edited edited(commands, &Hooks::read_back, {.from = surface_of(image), .to_buffer = buffer},
                      regions, count);
  if (edited.regions.empty()) return;
  device_of(commands).CmdCopyImageToBuffer(commands, image, layout, buffer, edited.regions.size(),
                                           edited.regions.data());
  after_read_back(commands, edited.transfers);
}

void read_back2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2* info) {
  const Edited edited(commands, &Hooks::read_back,
                      {.from = surface_of(info->srcImage), .to_buffer = info->dstBuffer},
                      info->pRegions, info->regionCount);
  edited.record(device_of(commands).CmdCopyImageToBuffer2, commands, *info);
  after_read_back(commands, edited.transfers);
}

void copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                 const VkBufferCopy* regions) {
  const Edited edited(commands, &Hooks::copy_buffer, {.to_buffer = to}, regions, count);
  if (edited.regions.empty()) return;
  device_of(commands).CmdCopyBuffer(commands, from, to, edited.regions.size(),
                                    edited.regions.data());
}

void copy_buffer2(VkCommandBuffer commands, const VkCopyBufferInfo2* info) {
  Edited(commands, &Hooks::copy_buffer, {.to_buffer = info->dstBuffer}, info->pRegions,
         info->regionCount)
      .record(device_of(commands).CmdCopyBuffer2, commands, *info);
}

void update_buffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkDeviceSize size, const void* data) {
  const auto* bytes = static_cast<const char*>(data);
  BufferUpdate update{buffer, offset, {bytes, bytes + size}};
  fire(&Hooks::update_buffer, recorder_of(commands), update);
  if (update.bytes.empty()) return;
  device_of(commands).CmdUpdateBuffer(commands, buffer, update.offset, update.bytes.size(),
                                      update.bytes.data());
}

const Intercepts intercepts{
    {"vkCmdCopyImage", image_to_image<&Hooks::copy, &Device::CmdCopyImage, VkImageCopy>},
    {"vkCmdCopyImage2",
     image_to_image2<&Hooks::copy, &Device::CmdCopyImage2, VkImageCopy, VkCopyImageInfo2>},
    {"vkCmdResolveImage",
     image_to_image<&Hooks::resolve, &Device::CmdResolveImage, VkImageResolve>},
    {"vkCmdResolveImage2", image_to_image2<&Hooks::resolve, &Device::CmdResolveImage2,
                                           VkImageResolve, VkResolveImageInfo2>},
    {"vkCmdBlitImage", blit},
    {"vkCmdBlitImage2",
     image_to_image2<&Hooks::blit, &Device::CmdBlitImage2, VkImageBlit, VkBlitImageInfo2>},
    {"vkCmdCopyBufferToImage", upload},
    {"vkCmdCopyBufferToImage2", upload2},
    {"vkCmdCopyImageToBuffer", read_back},
    {"vkCmdCopyImageToBuffer2", read_back2},
    {"vkCmdCopyBuffer", copy_buffer},
    {"vkCmdCopyBuffer2", copy_buffer2},
    {"vkCmdUpdateBuffer", update_buffer},
};

}  // namespace
}  // namespace tileproof::layer
