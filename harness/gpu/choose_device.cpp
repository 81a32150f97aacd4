#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "gpu/renderer.h"

namespace tileproof::gpu {
namespace {

// Real hardware first, then whatever has the most paths.
auto merit(const DeviceInfo& device) {
  constexpr std::array<std::string_view, 5> kWorstFirst{"other", "cpu", "virtual", "integrated",
                                                        "discrete"};
  return std::pair(std::ranges::find(kWorstFirst, device.type) - kWorstFirst.begin(),
                   device.paths.size());
}

}  // namespace

const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  if (wanted.empty()) return *std::ranges::max_element(devices, {}, merit);
  std::vector<const DeviceInfo*> matches;
  std::string all;
  for (const DeviceInfo& device : devices) {
    if (std::to_string(device.index) == wanted) return device;
    // "750" may be part of a name, but a single digit is only ever an index.
    const bool is_digit = wanted.size() == 1 && std::isdigit(static_cast<uint8_t>(wanted[0]));
    if (!is_digit && lower_case(device.name).find(lower_case(wanted)) != std::string::npos) {
      matches.push_back(&device);
    }
    all += text("{}{}: {}", all.empty() ? "" : "; ", device.index, device.name);
  }
  if (matches.size() == 1) return *matches[0];
  throw BadInput(text("\"{}\" matches {}; the devices are {}", wanted,
                      matches.empty() ? "no device" : "several devices", all));
}

}  // namespace tileproof::gpu
