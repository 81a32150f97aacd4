#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tileproof {

// VkSubpassMergeStatusEXT, by value.
inline constexpr std::array<std::string_view, 14> kMergeStatusNames{"merged",
                                                                    "disallowed",
                                                                    "side_effects",
                                                                    "samples_mismatch",
                                                                    "views_mismatch",
                                                                    "aliasing",
                                                                    "dependencies",
                                                                    "incompatible_input_attachment",
                                                                    "too_many_attachments",
                                                                    "insufficient_storage",
                                                                    "depth_stencil_count",
                                                                    "resolve_attachment_reuse",
                                                                    "single_subpass",
                                                                    "unspecified"};
inline constexpr uint32_t kMerged = 0;
inline constexpr uint32_t kMergeDisallowed = 1;
inline constexpr uint32_t kSingleSubpass = 12;
// What the feedback holds before the driver fills it in.
inline constexpr uint32_t kMergeNotWritten = 0x7fffffff;

// What VK_EXT_subpass_merge_feedback says of one render pass.
struct MergeFeedback {
  struct Subpass {
    uint32_t status = kMerged;
    uint32_t index = 0;
    std::string description;
    bool description_is_terminated = true;

    std::string status_name() const {
      return status < kMergeStatusNames.size() ? std::string(kMergeStatusNames[status]) : "invalid";
    }
  };
  uint32_t count = 0;
  std::vector<Subpass> subpasses;
};

}  // namespace tileproof
