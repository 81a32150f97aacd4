#include "run/device_text.h"

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

std::string driver_title(const DeviceInfo& device) {
  if (device.driver_name.empty()) return text("driver {:#x}", device.driver_version);
  if (device.driver_info.empty()) return device.driver_name;
  return text("{} {}", device.driver_name, device.driver_info);
}

std::vector<std::pair<const char*, std::string>> identity(const DeviceInfo& device) {
  return {{"device", device.name},
          {"device ID", text("{:04x}:{:04x}", device.vendor_id, device.device_id)},
          {"driver", driver_title(device)},
          {"driver version", text("{:#x}", device.driver_version)},
          {"simulation", device.simulation.empty() ? "none" : device.simulation},
          {"Vulkan version", device.api_version},
          {"layers", device.layers.empty() ? "none" : joined(device.layers)}};
}

}  // namespace

std::string device_title(const DeviceInfo& device) {
  return text("{} ({}, Vulkan {})", device.name, driver_title(device), device.api_version);
}

void require_same_device(const DeviceInfo& before, const DeviceInfo& after) {
  const auto was = identity(before);
  const auto is = identity(after);
  for (size_t i = 0; i < was.size(); ++i) {
    if (was[i] == is[i]) continue;
    throw BadInput(text("the run began with {} '{}' and cannot go on with '{}'", was[i].first,
                        was[i].second, is[i].second));
  }
}

}  // namespace tileproof
