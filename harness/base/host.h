#pragma once

#include <functional>
#include <string>

namespace tileproof {

// The phone or board. Nothing here tells one unit from another, as results are sent to vendors.
struct Host {
  std::string brand;
  std::string model;
  std::string soc;
  std::string build;  // Android's fingerprint.
  std::string kernel;
};

Host this_host();

// Empty if it is not set, or this is not Android.
std::string android_property(const char* name);

// `property` gives one of Android's or nothing, and `root` is where /sys lies.
Host host_from(const std::function<std::string(const char*)>& property, const std::string& root);

}  // namespace tileproof
