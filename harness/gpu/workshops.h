#pragma once

#include <condition_variable>

#include "gpu/frame_resources.h"

namespace tileproof::gpu {

// The resources of a few frames, so that some are recorded and read while another is on the GPU.
class Workshops {
 public:
  explicit Workshops(const Device& device) : device_(device) {}

  // One frame's use of one of them, with nothing left of the last frame's.
  class Lease {
   public:
    // Large frames all use the first, so that the memory for them is there only once.
    Lease(Workshops& all, bool is_large);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    FrameResources& fresh_resources();

   private:
    Workshops& all_;
    size_t number_ = 0;
  };

 private:
  static constexpr size_t kCount = 4;

  const Device& device_;
  std::array<std::optional<FrameResources>, kCount> resources_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::array<bool, kCount> is_leased_{};
  int large_frames_waiting_ = 0;
};

}  // namespace tileproof::gpu
