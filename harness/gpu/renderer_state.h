#pragma once

#include <atomic>

#include "gpu/instance.h"
#include "gpu/recorder.h"
#include "gpu/renderer.h"

namespace tileproof::gpu {

struct Renderer::State {
  State(const std::string& wanted, bool validate, bool profiling);

  Instance instance;
  DeviceInfo info;
  Device device;
  PassCache passes;
  Pipelines pipelines;
  // One frame is on the GPU at a time, so that a lost device or a hang has one suspect.
  std::mutex turn;
  FrameResources resources;
  std::atomic<long> owner = -1;
  std::optional<std::string> loss;  // What the driver said when it lost the device.
};

}  // namespace tileproof::gpu
