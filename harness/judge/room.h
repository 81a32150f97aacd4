#pragma once

#include "plan/geometry.h"

namespace tileproof {

// The right to have a large frame whole in memory. A 1080p frame and its reference take 200 MB,
// which a phone cannot spare for each of its cores. Those of one size go first, as they share a
// reference.
class RoomForLargeFrame {
 public:
  // Waits for it.
  explicit RoomForLargeFrame(Size size);
  RoomForLargeFrame(const RoomForLargeFrame&) = delete;
  RoomForLargeFrame& operator=(const RoomForLargeFrame&) = delete;
  ~RoomForLargeFrame();

  // Whether the last frame in it had another size.
  bool is_for_new_size() const { return is_for_new_size_; }
  // Whether a frame has it, or waits for it.
  static bool is_wanted();

 private:
  bool is_for_new_size_ = false;
};

}  // namespace tileproof
