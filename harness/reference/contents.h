#pragma once

#include "plan/plan.h"
#include "reference/expected.h"

namespace tileproof::reference {

// What a plane held on a device before the work that is being judged.
struct Contents {
  Image codes;                     // Empty while it has its first contents.
  std::vector<uint8_t> undefined;  // For each texel, the channels that may hold anything; or empty.
  uint8_t packed = 0;              // The channels that hold packed bits.

  uint8_t undefined_at(size_t texel) const { return undefined.empty() ? 0 : undefined[texel]; }
  bool operator==(const Contents&) const = default;
};

// With the first contents filled in, where they are what it holds.
Contents with_codes(Contents contents, const Plan& plan, int plane);
// Whether a clear gave the plane its contents, which may then have rounded either way.
bool holds_flat_poison(const Contents& contents, const Plan& plan, int plane);
// What a plane may hold if nothing touches it.
ExpectedImage untouched(const Contents& contents, const Plan& plan, int plane);

}  // namespace tileproof::reference
