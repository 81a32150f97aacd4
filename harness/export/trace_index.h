#pragma once

#include "gpu/trace/trace.h"

namespace tileproof::exporting {

// What one call of a trace does not say, and the others do.
class TraceIndex {
 public:
  explicit TraceIndex(const gpu::Trace& trace);

  // A name for what the call makes.
  std::string stem_of(const gpu::TracedCall& call) const;
  // None if it is destroyed before the end of the work, or goes with its pool.
  std::optional<gpu::TracedCall> last_destruction_of(uint64_t handle) const;
  uint32_t memory_flags(uint64_t memory) const;
  std::vector<uint64_t> images_at(uint64_t memory, uint64_t offset) const;
  // Those of its unions that hold no colour.
  std::vector<gpu::ApiValue*> depth_stencil_clears_in(gpu::TracedCall& call) const;

  std::set<uint64_t> descriptor_types;  // That any layout has.
  std::set<uint64_t> used;  // The handles that a call is given before the end of the work.
  size_t end_of_work = 0;   // The events from here on only destroy things.

 private:
  const gpu::Trace& trace_;
  std::map<uint64_t, const gpu::TracedCall*> makers_;
  std::map<uint64_t, std::string> names_;
  std::map<std::pair<uint64_t, uint64_t>, std::vector<uint64_t>> images_;
};

}  // namespace tileproof::exporting
