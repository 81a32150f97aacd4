#pragma once

#include "gpu/encoder.h"

namespace tileproof::gpu {

// A plan's occlusion queries. Each is the sum of as many of Vulkan's as it is cut into.
class Queries {
 public:
  Queries(const Device& device, HostArena& downloads, const Plan& plan);

  // Before and after the plan's operations.
  void record_reset(Encoder& encoder);
  void record_copies(Encoder& encoder) const;
  // Any thread may call these. Under multiview a query takes a slot for each view.
  uint32_t begin(const Encoder& encoder, int query, const Pass& pass);
  void end(const Encoder& encoder, uint32_t slot) const;

  // Once the commands have run.
  std::vector<QueryCounts> counts() const;

 private:
  template <class Word>
  struct Result {
    Word count;
    Word is_available;
  };
  struct Copied {
    Result<uint64_t> wide;
    Result<uint32_t> narrow;
  };

  const Device& device_;
  HostArena& downloads_;
  const Plan& plan_;
  uint32_t capacity_ = 0;
  Handle<VkQueryPool> pool_;
  HostSpan copies_;
  std::mutex mutex_;
  std::vector<int> query_of_slot_;
};

}  // namespace tileproof::gpu
