#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/vulkan.h"

namespace tileproof::gpu {

// What Khronos's loader says while an instance starts. Vulkan has no other way to learn that a
// driver or a layer was left out, so this is the one place that knows the loader's words.
// Android's loader says nothing; it has one driver, and lists only the layers that it loaded.
class LoaderLog {
 public:
  LoaderLog() = default;
  LoaderLog(const LoaderLog&) = delete;
  LoaderLog& operator=(const LoaderLog&) = delete;

  // The log must outlive the instance that is given this.
  VkDebugUtilsMessengerCreateInfoEXT messenger();

  // The reason for each driver that did not load or start. One that finds no GPU has not failed,
  // nor has one of the other word size, nor one that a filter leaves out.
  std::vector<std::string> driver_failures() const;
  std::vector<std::string> libraries_of_the_other_word_size() const;

  // Of a layer that the loader lists as active, which it does even if the library did not load.
  bool left_out(std::string_view layer) const;
  // Why the libraries of layers did not load.
  std::vector<std::string> layer_failures() const;

 private:
  struct Line {
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
    std::string words;
  };

  static VKAPI_ATTR VkBool32 VKAPI_CALL keep(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT type,
                                             const VkDebugUtilsMessengerCallbackDataEXT* data,
                                             void* log);
  // Layers' manifests are read before this line, and drivers' after it.
  size_t start_of_drivers() const;
  std::string driver_failure_at(size_t line) const;

  std::vector<Line> lines_;
};

}  // namespace tileproof::gpu
