#include "gpu/validation.h"

#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "gpu/renderer.h"

namespace tileproof::gpu {
namespace {

thread_local std::vector<std::string> validation_messages;
thread_local std::vector<std::string_view> false_alarms;

}  // namespace

VKAPI_ATTR VkBool32 VKAPI_CALL on_validation_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*type*/,
    const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  const std::string_view id = data->pMessageIdName ? data->pMessageIdName : "";
  const auto is_it = [&](std::string_view known) { return id.ends_with(known); };
  if (std::ranges::any_of(false_alarms, is_it)) return VK_FALSE;
  validation_messages.push_back(text("{}: {}", id, data->pMessage));
  std::fprintf(stderr, "validation: %s\n", validation_messages.back().c_str());
  return VK_FALSE;
}

void keep_validation_messages(const std::vector<std::string>& messages) {
  validation_messages.insert(validation_messages.end(), messages.begin(), messages.end());
}

const std::vector<std::string_view>& known_false_alarms() { return false_alarms; }

KnownFalseAlarm::KnownFalseAlarm(bool applies, std::initializer_list<std::string_view> ids)
    : earlier_(false_alarms.size()) {
  if (applies) false_alarms.insert(false_alarms.end(), ids);
}

KnownFalseAlarm::~KnownFalseAlarm() { false_alarms.resize(earlier_); }

std::vector<std::string> take_validation_messages() {
  return std::exchange(validation_messages, {});
}

}  // namespace tileproof::gpu
