#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

namespace tileproof::layer {

inline int right_of(VkRect2D rect) { return rect.offset.x + static_cast<int>(rect.extent.width); }
inline int bottom_of(VkRect2D rect) { return rect.offset.y + static_cast<int>(rect.extent.height); }
inline bool is_empty(VkRect2D rect) { return rect.extent.width == 0 || rect.extent.height == 0; }

inline VkRect2D between(int left, int top, int right, int bottom) {
  return {{left, top},
          {static_cast<uint32_t>(std::max(right - left, 0)),
           static_cast<uint32_t>(std::max(bottom - top, 0))}};
}

inline VkRect2D overlap(VkRect2D a, VkRect2D b) {
  return between(std::max(a.offset.x, b.offset.x), std::max(a.offset.y, b.offset.y),
                 std::min(right_of(a), right_of(b)), std::min(bottom_of(a), bottom_of(b)));
}

// The rest of `outer`, in up to four parts. It must contain `hole`.
inline std::vector<VkRect2D> around(VkRect2D hole, VkRect2D outer) {
  std::vector parts{between(outer.offset.x, outer.offset.y, right_of(outer), hole.offset.y),
                    between(outer.offset.x, hole.offset.y, hole.offset.x, bottom_of(hole)),
                    between(right_of(hole), hole.offset.y, right_of(outer), bottom_of(hole)),
                    between(outer.offset.x, bottom_of(hole), right_of(outer), bottom_of(outer))};
  std::erase_if(parts, is_empty);
  return parts;
}

// `rect` grown to whole cells of a grid that starts at the origin.
inline VkRect2D in_whole_cells(VkRect2D rect, VkExtent2D cell) {
  const int width = static_cast<int>(cell.width);
  const int height = static_cast<int>(cell.height);
  return between(rect.offset.x / width * width, rect.offset.y / height * height,
                 (right_of(rect) + width - 1) / width * width,
                 (bottom_of(rect) + height - 1) / height * height);
}

}  // namespace tileproof::layer
