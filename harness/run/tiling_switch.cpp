#include "run/tiling_switch.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/host.h"
#include "base/text.h"

namespace tileproof {
namespace {

struct TilingSwitch {
  uint32_t driver_id;
  const char* variable;                   // A list of flags.
  std::array<std::string_view, 2> flags;  // By Mode. Given both, the driver obeys the first.
  std::vector<const char*> other_ways;    // Variables with which a user may steer the choice.
};

// Mesa's drivers for Mali, Apple, VideoCore and PowerVR always tile, and have none.
const std::vector<TilingSwitch>& tiling_switches() {
  constexpr uint32_t kMesaTurnip = 18;
  static const std::vector<TilingSwitch> all{
      {kMesaTurnip,
       "TU_DEBUG",
       {"sysmem", "gmem"},
       {"TU_DEBUG_FILE", "TU_AUTOTUNE_ALGO", "TU_AUTOTUNE_FLAGS"}},
  };
  return all;
}

// On Android, Mesa takes a property in place of a variable that is not set.
std::string mesa_setting(const char* variable) {
  if (const char* value = std::getenv(variable)) return value;
  std::string key = lower_case(variable);
  std::ranges::replace(key, '_', '.');
  for (const char* prefix : {"debug.", "vendor.", ""}) {
    std::string value = android_property(text("{}mesa.{}", prefix, key).c_str());
    if (!value.empty()) return value;
  }
  return "";
}

bool has_flag(std::string list, std::string_view flag) {
  std::ranges::replace_if(list, [](char each) { return each == ' ' || each == '\n'; }, ',');
  list = text(",{},", list);
  return list.find(text(",{},", flag)) != std::string::npos ||
         list.find(",all,") != std::string::npos;
}

Rendering rendering_with(const TilingSwitch& entry) {
  Rendering rendering{.modes = every<Mode>()};
  for (const char* variable : entry.other_ways) {
    const std::string value = mesa_setting(variable);
    if (value.empty()) continue;
    rendering.user_settings[variable] = value;
    rendering.modes.clear();
  }
  const std::string flags = mesa_setting(entry.variable);
  if (!flags.empty()) rendering.user_settings[entry.variable] = flags;
  for (const Mode mode : every<Mode>()) {
    if (!has_flag(flags, entry.flags[static_cast<size_t>(mode)])) continue;
    rendering.modes = {mode};
    break;
  }
  return rendering;
}

}  // namespace

std::optional<Rendering> rendering_on(const DeviceInfo& device) {
  for (const TilingSwitch& entry : tiling_switches()) {
    if (entry.driver_id == device.driver_id) return rendering_with(entry);
  }
  return {};
}

Variables variables_for(Mode mode) {
  Variables variables;
  for (const TilingSwitch& entry : tiling_switches()) {
    if (rendering_with(entry).modes != every<Mode>()) continue;
    const std::string others = mesa_setting(entry.variable);
    variables[entry.variable] =
        text("{}{}{}", others, others.empty() ? "" : ",", entry.flags[static_cast<size_t>(mode)]);
  }
  return variables;
}

std::string settings_in_words(const Rendering& rendering) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : rendering.user_settings) {
    settings.push_back(text("{}={}", name, value));
  }
  return settings.empty() ? "no setting" : joined(settings, " ");
}

}  // namespace tileproof
