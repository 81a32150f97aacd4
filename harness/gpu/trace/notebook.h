#pragma once

#include "gpu/instance.h"
#include "gpu/trace/trace.h"

namespace tileproof::gpu {

// How a device is made to seem a lesser one.
struct Withheld {
  std::map<size_t, uint32_t> words;  // What its Capabilities hold instead, by offset.
  std::map<Format, VkFormatFeatureFlags> format_features;
};

struct Errand {
  const Instance& instance;
  VkPhysicalDevice physical;
  const Plan& plan;
  Path path;
  const Recording& recording;
  Fetching fetching;
};

// With its events, programs and false alarms. Throws Unsupported.
Trace notes_on(const Errand& errand, const Withheld& withheld = {});

}  // namespace tileproof::gpu
