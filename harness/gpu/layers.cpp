#include "gpu/layers.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "gpu/loader_variables.h"

namespace tileproof::gpu {
namespace {

constexpr const char* kFaultLayer = "VK_LAYER_TILEPROOF_fault";

}  // namespace

std::string how_to_install_a_layer() {
#ifdef __ANDROID__
  return "Android's loader reads no variable: put the layer's library in /data/local/debug/vulkan, "
         "which takes root";
#else
  std::string advice = "name its manifest's folder in VK_ADD_LAYER_PATH";
  if (variable("VK_LOADER_LAYERS_DISABLE").empty()) return advice;
  return advice + ", and keep it out of VK_LOADER_LAYERS_DISABLE";
#endif
}

Layers Layers::active(const InstanceTable& vk, VkPhysicalDevice device, const LoaderLog& log,
                      bool validate) {
  Layers layers{.simulation = variable("TILEPROOF_FAULT")};
  std::vector<std::string> left_out;
  // Deprecated, but still the loader's only list of the layers that it meant to load.
  for (const auto& layer :
       enumerate<VkLayerProperties>(vk.EnumerateDeviceLayerProperties, device)) {
    const std::string_view name = driver_text(layer.layerName);
    (log.left_out(name) ? left_out : layers.names).emplace_back(name);
  }

  const auto require = [&](const char* asker, const std::string& pattern, auto matches) {
    const auto broken = std::ranges::find_if(left_out, matches);
    if (broken == left_out.end() && std::ranges::any_of(layers.names, matches)) return;
    std::vector<std::string> details = log.layer_failures();
    if (broken != left_out.end()) {
      if (details.empty()) details = log.libraries_of_the_other_word_size();
      if (details.empty()) details = {"VK_LOADER_DEBUG=all says why"};
      throw CannotRun(text("{} names the layer {}, whose library did not load: {}", asker, *broken,
                           joined(details, "; ")));
    }
    details.insert(details.begin(), how_to_install_a_layer());
    throw CannotRun(text("{} names the layer {}, which is not active; {}", asker, pattern,
                         joined(details, "; ")));
  };
  const auto require_by_name = [&](const char* asker, const std::string& wanted) {
    require(asker, wanted, [&](const std::string& name) { return name == wanted; });
  };
  if (validate) require_by_name("--validate", kValidationLayer);
  for (const std::string& name : parts_of_variable("VK_INSTANCE_LAYERS", ':')) {
    require_by_name("VK_INSTANCE_LAYERS", name);
  }
  for (const std::string& pattern : parts_of_variable("VK_LOADER_LAYERS_ENABLE", ',')) {
    require("VK_LOADER_LAYERS_ENABLE", pattern,
            [&](const std::string& name) { return filter_matches(pattern, name); });
  }
  if (!layers.simulation.empty() && !std::ranges::count(layers.names, kFaultLayer)) {
    throw CannotRun(
        text("TILEPROOF_FAULT is set, but the layer {} is not active; name it in "
             "VK_INSTANCE_LAYERS, or unset the variable",
             kFaultLayer));
  }
  return layers;
}

}  // namespace tileproof::gpu
