#pragma once

#include <string>
#include <vector>

#include "gpu/loader_log.h"

namespace tileproof::gpu {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

// What a user must do for this platform's loader to find a layer.
std::string how_to_install_a_layer();

// The layers that calls really pass through, from any source.
struct Layers {
  // Throws CannotRun if one that the user asked for is not among them.
  static Layers active(const InstanceTable& vk, VkPhysicalDevice device, const LoaderLog& log,
                       bool validate);

  std::vector<std::string> names;
  std::string simulation;  // What the fault layer was told to do, if it is there.
};

}  // namespace tileproof::gpu
