#pragma once

#include "gpu/merge_feedback.h"
#include "judge/stages.h"
#include "plan/frame.h"
#include "plan/strips.h"

namespace tileproof {

// What the judge needs of a device. Each throws Unsupported, DriverError and DeviceLost.
class Bench {
 public:
  virtual ~Bench() = default;

  virtual void require_support(const Plan& plan, Path path, const Recording& recording) = 0;
  virtual Capture render(const Plan& plan, Path path, const Recording& recording) = 0;
  // The images go to `reader`, and the result has the rest. By default each is one strip.
  virtual Capture render_in_strips(const Plan& plan, Path path, const Recording& recording,
                                   const StripReader& reader);
  virtual bool has_standard_sample_locations() const { return true; }
  virtual MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording) = 0;
};

using Metrics = std::map<std::string, Metric>;

// All that came of one frame.
struct Judged {
  Finding finding;                  // The first failure, or else the first warning.
  Staged staged;                    // Empty if the frame is not compared with the reference.
  double cells = 1;                 // How many times as many samples were judged as `staged` has.
  std::map<int, uint64_t> digests;  // Of a large frame's whole planes, after the last stage.
  bool checks_too_little = false;   // And only for that is the finding a failure.
  Metrics metrics;
  std::map<std::string, Picture> pictures;
};

// For the frame and all that its claims render. Throws Unsupported.
void require_support(const Frame& frame, Bench& bench);

// Compares a valid frame with the reference, stage by stage, and then checks each of its claims.
// The result depends on nothing but the frame and the device.
Judged judge(const Frame& frame, Bench& bench);

}  // namespace tileproof
