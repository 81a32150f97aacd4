#include "bins.h"

#include "formats.h"

namespace tileproof::layer {
namespace {

// Turnip gave a thin pass this bin on an Adreno 830. That it fills tile memory at 64 bits per pixel
// is an assumption.
constexpr VkExtent2D largest_bin{1056, 1088};
constexpr uint64_t tile_memory_bits = uint64_t{largest_bin.width} * largest_bin.height * 64;
constexpr uint32_t bin_alignment = 32;

}  // namespace

VkExtent2D bin_size(int bits_per_pixel) {
  VkExtent2D bin = largest_bin;
  while (uint64_t{bin.width} * bin.height * bits_per_pixel > tile_memory_bits) {
    (bin.width > bin.height ? bin.width : bin.height) -= bin_alignment;
  }
  return bin;
}

VkExtent2D bin_size(const Pass& pass) {
  int bits = 0;
  for (const Attachment& attachment : pass.attachments) {
    if (attachment.resolve_target) continue;
    bits += describe(attachment.format).total_bits() * attachment.samples;
  }
  return bin_size(bits);
}

bool is_binned(const Pass& pass) { return !is_empty(past_first_seam(pass)); }

VkRect2D bin_at(const Pass& pass, VkOffset2D pixel) {
  return overlap(in_whole_cells({pixel, {1, 1}}, bin_size(pass)), pass.area);
}

VkRect2D last_bin(const Pass& pass) {
  if (!is_binned(pass)) return {};
  return bin_at(pass, {right_of(pass.area) - 1, bottom_of(pass.area) - 1});
}

VkRect2D past_first_seam(const Pass& pass) {
  const VkRect2D area = pass.area;
  const VkRect2D first = bin_at(pass, area.offset);
  return right_of(first) < right_of(area)
             ? between(right_of(first), area.offset.y, right_of(area), bottom_of(area))
             : between(area.offset.x, bottom_of(first), right_of(area), bottom_of(area));
}

}  // namespace tileproof::layer
