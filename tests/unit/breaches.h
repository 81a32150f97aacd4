// Breaks a rule of validity in an otherwise valid frame.
#pragma once

#include <gtest/gtest.h>

#include "plan/budget.h"
#include "plan/probe.h"
#include "plan/validate.h"

namespace tileproof {

struct Breach {
  const char* complaint;
  void (*commit)(Frame& f);
};

inline void expect_refusals(const Frame& valid, std::initializer_list<Breach> breaches) {
  ASSERT_NO_THROW(validate(valid));
  for (const auto& [complaint, commit] : breaches) {
    Frame frame = valid;
    commit(frame);
    try {
      validate(frame);
      require_within_budget(frame);
      ADD_FAILURE() << "not refused: " << complaint;
    } catch (const InvalidPlan& error) {
      EXPECT_NE(std::string(error.what()).find(complaint), std::string::npos)
          << error.what() << "\nshould say: " << complaint;
    }
  }
}

inline Pass& pass_of(Frame& frame, size_t index = 0) { return *frame.plan.passes()[index]; }
inline Step& step_of(Frame& frame, size_t index = 0) { return pass_of(frame).steps[index]; }
inline Draw& draw_of(Frame& frame, size_t step = 0) { return *step_of(frame, step).draws()[0]; }

inline void change_mesh(Frame& frame, void (*change)(Mesh&)) {
  Mesh mesh = *draw_of(frame).mesh;
  change(mesh);
  draw_of(frame).mesh = mesh;
}

// Views 0 and 1 are colour, the second of integers; 2 is depth and 3 stencil.
inline Probe painted_and_read(int samples = 1) {
  Probe probe(
      {{Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UINT}, Format::D24_UNORM_S8_UINT, samples});
  probe.add_step({probe.paint(probe.triangle(0), kOpaque)});
  probe.add_reading_step({"gather"}, true);
  return probe;
}

}  // namespace tileproof
