#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/errors.h"
#include "gpu/submission.h"

namespace tileproof::gpu {

// One frame is on the GPU at a time, so that a lost device or a hang has one suspect.
class SharedQueue {
 public:
  explicit SharedQueue(const Device& device) : device_(device), marker_(device) {}

  // To a capture tool, what was submitted since the last call is one frame.
  void end_captured_frame();
  // By its thread's activity(), or -1. The case that lost the device stays on it.
  long case_on_gpu() const { return case_on_gpu_; }

 private:
  friend class Turn;

  const Device& device_;
  std::mutex mutex_;
  FrameMarker marker_;
  std::atomic<bool> owes_mark_ = false;
  std::atomic<long> case_on_gpu_ = -1;
  std::optional<DeviceLost> loss_;
};

// A frame's right to the queue. It does without while it is recorded, and once it has run.
class Turn {
 public:
  explicit Turn(SharedQueue& queue) : queue_(queue), lock_(queue.mutex_, std::defer_lock) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { release(); }

  // Throws DeviceLost, if a frame has lost the device.
  void take();
  // It does nothing on a lost device.
  void take_if_free();
  // It ends when it has been given back as often as it was taken.
  void give_back();
  // Throws the first loss of the device, with all that the driver can say of it.
  [[noreturn]] void lose(const DeviceLost& error);

  bool is_held() const { return lock_.owns_lock(); }
  double seconds_waited() const { return seconds_waited_; }

 private:
  void begin();
  void release();

  SharedQueue& queue_;
  std::unique_lock<std::mutex> lock_;
  int takers_ = 0;
  double seconds_waited_ = 0;
};

}  // namespace tileproof::gpu
