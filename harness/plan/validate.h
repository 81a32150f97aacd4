#pragma once

#include <stdexcept>

#include "plan/frame.h"

// Every rule of validity. What passes is valid Vulkan on each path that supports it, and has an
// answer that the reference can give.
namespace tileproof {

// Never the driver's fault. The message names the part of the plan and the rule.
struct InvalidPlan : std::logic_error {
  using std::logic_error::logic_error;
};

// A plan that is only rendered, as a control's mistake is, needs no meaning for the reference.
enum class Purpose { judging, rendering };

void validate(const Plan& plan, Purpose purpose = Purpose::judging);
// The plan, and the recording and the checks beside it.
void validate(const Frame& frame);

namespace limits {

inline constexpr int kSide = 16384;
inline constexpr size_t kPlanes = 256;
inline constexpr size_t kViews = 256;
inline constexpr size_t kSteps = 1024;  // With the other operations.
inline constexpr size_t kCommands = 16384;
inline constexpr size_t kVertices = size_t{1} << 21;  // Of all draws together.
inline constexpr size_t kColourAttachments = 8;
inline constexpr size_t kTextures = 4;
inline constexpr int kViewIndices = 6;
inline constexpr int kLineWidth = 8;
inline constexpr int kPointSize = 63;
inline constexpr size_t kLanes = 4096;
inline constexpr size_t kClaims = 64;
inline constexpr size_t kNameLength = 200;

}  // namespace limits

}  // namespace tileproof
