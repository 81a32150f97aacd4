#pragma once

#include "reference/fragment.h"

namespace tileproof::reference {

// Something that happens to the samples of an area, in the plan's order.
struct Event {
  enum class Kind { set, discard, draw };
  Kind kind = Kind::set;
  Rect area;
  int attachment = 0;
  TexelRange value;  // For `set`.
  const Step* step = nullptr;
  const Draw* draw = nullptr;
  uint32_t end_triangle = 0;  // Triangles are numbered across all draws.
};

// A range of a plan's steps, as events and triangles.
struct Work {
  Work(const Plan& plan, size_t first_step, size_t end_step);

  const Plan& plan;
  std::vector<Event> events;
  std::vector<Triangle> triangles;
};

// Takes one sample through the events: coverage, tests, shading, blending.
class SamplePipeline {
 public:
  explicit SamplePipeline(const Work& work);

  // `nearby` lists in order the triangles that may touch the pixel. False if some result has no
  // bound at all.
  bool run(int x, int y, int sample, std::span<const uint32_t> nearby, Choices& choices,
           Expected::Outcome& texels);

 private:
  void draw_fragment(const Fragment& fragment, Point position, Expected::Outcome& texels);
  bool reads_undefined(const Fragment& fragment) const;

  const Work& work_;
  int depth_;
  int stencil_;
  uint32_t packed_channels_ = 0;
  bool bounded_ = true;
  ShaderOutputs outputs_;
};

}  // namespace tileproof::reference
