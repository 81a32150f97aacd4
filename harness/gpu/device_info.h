#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "plan/format.h"

namespace tileproof {

// A device and its driver, as results.json records them. Strings are the driver's own bytes.
struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string type;  // discrete, integrated, virtual, cpu or other
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint32_t driver_id = 0;  // 0 where the driver does not say
  std::string driver_name;
  std::string driver_info;
  uint32_t driver_version = 0;
  std::string api_version;  // major.minor.patch
  std::vector<std::string> extensions;
  std::vector<std::string> layers;  // Active ones, from any source.
  std::vector<std::string> paths;   // Those of the six that it offers.
  std::map<std::string, bool> features;
  std::map<std::string, double> limits;
  std::string depth_stencil_format;  // One that it can render to, for the cases that need stencil.
  std::string simulation;  // What the fault layer simulates; empty on an untouched driver.
  std::vector<std::string> unloaded_drivers;  // The loader's reason for each that failed beside it.
};

inline Format depth_stencil_format_of(const DeviceInfo& device) {
  const bool has_d32 = device.depth_stencil_format == info(Format::D32_SFLOAT_S8_UINT).name;
  return has_d32 ? Format::D32_SFLOAT_S8_UINT : Format::D24_UNORM_S8_UINT;
}

}  // namespace tileproof
