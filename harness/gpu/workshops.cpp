#include "gpu/workshops.h"

#include <algorithm>

namespace tileproof::gpu {

Workshops::Lease::Lease(Workshops& all, bool is_large) : all_(all) {
  std::unique_lock lock(all.mutex_);
  all.large_frames_waiting_ += is_large;
  all.has_changed_.wait(lock, [&] {
    if (is_large) return !all.is_leased_[0];
    const auto first = all.is_leased_.begin() + (all.large_frames_waiting_ > 0);
    number_ = std::find(first, all.is_leased_.end(), false) - all.is_leased_.begin();
    return number_ < kCount;
  });
  all.large_frames_waiting_ -= is_large;
  all.is_leased_[number_] = true;
}

Workshops::Lease::~Lease() {
  {
    const std::scoped_lock lock(all_.mutex_);
    all_.is_leased_[number_] = false;
  }
  all_.has_changed_.notify_all();
}

FrameResources& Workshops::Lease::fresh_resources() {
  std::optional<FrameResources>& own = all_.resources_[number_];
  if (!own)
    own.emplace(all_.device_, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                number_ == 0 ? kBlockBytes : kBlockBytes / 4);
  own->reset();
  return *own;
}

}  // namespace tileproof::gpu
