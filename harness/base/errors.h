#pragma once

#include <stdexcept>

namespace tileproof {

// Bad usage or a bad file: exit code 2.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No loader, no driver, or a device that will not open: exit code 3.
struct CannotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The device lacks what the message names, so the case is skipped.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A Vulkan call failed on a device that is still alive.
struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The device is gone for good. The message has VK_EXT_device_fault's details where offered.
struct DeviceLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tileproof
