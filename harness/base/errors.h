#pragma once

#include <stdexcept>
#include <string>

namespace tileproof {

// Bad usage or a bad file: exit code 2.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No loader, no driver, or a device that will not open: exit code 3.
struct CannotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A Vulkan call failed on a device that is still alive.
struct DriverError : std::runtime_error {
  DriverError(const std::string& message, std::string failed_call, bool lacks_memory = false)
      : std::runtime_error(message), call(std::move(failed_call)), is_out_of_memory(lacks_memory) {}

  std::string call;
  bool is_out_of_memory;  // And that can be believed.
};

// The device is gone for good. The message has VK_EXT_device_fault's details where offered.
struct DeviceLost : std::runtime_error {
  explicit DeviceLost(const std::string& message, std::string failed_call = "")
      : std::runtime_error(message), call(std::move(failed_call)) {}

  std::string call;
};

}  // namespace tileproof
