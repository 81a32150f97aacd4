#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/vulkan.h"

namespace tileproof::gpu {

// Keeps a message for take_validation_messages(), and prints it.
VKAPI_ATTR VkBool32 VKAPI_CALL on_validation_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
    const VkDebugUtilsMessengerCallbackDataEXT* data, void* user);

// For the thread that started another, which took these.
void keep_validation_messages(const std::vector<std::string>& messages);

// The IDs that this thread drops at the moment.
const std::vector<std::string_view>& known_false_alarms();

// While it lives, this thread's messages whose IDs end with one of these are dropped. It is only
// for calls that the validation layer is known to misjudge; docs/verdicts.md lists them.
class KnownFalseAlarm {
 public:
  KnownFalseAlarm(bool applies, std::initializer_list<std::string_view> ids);
  KnownFalseAlarm(const KnownFalseAlarm&) = delete;
  KnownFalseAlarm& operator=(const KnownFalseAlarm&) = delete;
  ~KnownFalseAlarm();

 private:
  size_t earlier_;
};

}  // namespace tileproof::gpu
