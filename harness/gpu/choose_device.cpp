#include "gpu/choose_device.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof::gpu {
namespace {

// Real hardware first, then whatever has the most paths.
auto merit(const DeviceInfo& device) {
  constexpr std::array<std::string_view, 5> kWorstFirst{"other", "cpu", "virtual", "integrated",
                                                        "discrete"};
  return std::pair(std::ranges::find(kWorstFirst, device.type) - kWorstFirst.begin(),
                   device.paths.size());
}

// A driver that is missing moves every later device up, so only a name is sure to mean this one.
void refuse_a_fallback(const DeviceInfo& device, const std::vector<std::string>& driver_failures) {
  if (device.type != "cpu" || driver_failures.empty()) return;
  throw CannotRun(text("{}. To test the software device {} all the same, give --device its name",
                       did_not_load(driver_failures), device.name));
}

}  // namespace

std::string did_not_load(const std::vector<std::string>& driver_failures) {
  return "a driver did not load: " + joined(driver_failures, "; ");
}

const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted,
                                const std::vector<std::string>& driver_failures) {
  if (wanted.empty()) {
    const DeviceInfo& best = *std::ranges::max_element(devices, {}, merit);
    refuse_a_fallback(best, driver_failures);
    return best;
  }
  std::vector<const DeviceInfo*> matches;
  std::string all;
  for (const DeviceInfo& device : devices) {
    if (std::to_string(device.index) == wanted) {
      refuse_a_fallback(device, driver_failures);
      return device;
    }
    // "750" may be part of a name, but a single digit is only ever an index.
    const bool is_digit = wanted.size() == 1 && std::isdigit(static_cast<uint8_t>(wanted[0]));
    if (!is_digit && lower_case(device.name).find(lower_case(wanted)) != std::string::npos) {
      matches.push_back(&device);
    }
    all += text("{}{}: {}", all.empty() ? "" : "; ", device.index, device.name);
  }
  if (matches.size() == 1) return *matches[0];
  const std::string complaint = text("\"{}\" matches {}; the devices are {}", wanted,
                                     matches.empty() ? "no device" : "several devices", all);
  if (!matches.empty() || driver_failures.empty()) throw BadInput(complaint);
  throw CannotRun(text("{}. {}", did_not_load(driver_failures), complaint));
}

}  // namespace tileproof::gpu
