#pragma once

#include "plan/facets.h"
#include "reference/choices.h"
#include "reference/real.h"

namespace tileproof::reference {

// The standard sample locations, within a pixel.
Point sample_position(int samples, int sample);

// What the reference cannot know of a triangle's samples, beyond the snapping of its vertices.
struct Doubts {
  std::optional<Size> copied_over;  // The large frame in whose cells the device draws copies of it.
  bool samples_lie_anywhere = false;  // In their pixel, whose centre then stands for them.
  bool lines_may_stray = false;       // By a pixel, as Vulkan allows. See leniency.h.
};

// The viewport transform's own error, in pixels for each pixel of the target's width.
inline constexpr double kPositionError = 4 * kSingleUlp;
// Weighting three vertices and adding them up takes a few fixed-function operations.
inline constexpr double kInterpolationError = 4 * kFixedFunctionError;

// Around all that a primitive may cover.
struct Box {
  Point min;
  Point max;

  bool may_touch(int x, int y) const {
    return x + 1 >= min.x && x <= max.x && y + 1 >= min.y && y <= max.y;
  }
};

// A triangle in framebuffer coordinates.
class Triangle {
 public:
  // `may_be_clipped` is for one that may cross the near or the far plane.
  Triangle(const Facet& facet, Size viewport, Doubts doubts = {}, bool may_be_clipped = false);

  bool is_degenerate() const { return area_ == 0; }
  bool is_clockwise() const { return is_clockwise_; }
  const Box& box() const { return box_; }
  // The columns [first, second) that it may touch in a row of pixels.
  std::pair<int, int> span(int row) const;

  bool covers(Point sample, Choices& choices) const;
  Real depth(Point sample) const;
  // The steepest change of depth from one pixel to the next, for vertices on the subpixel grid.
  Real depth_slope() const;
  double greatest_depth() const { return std::ranges::max(depths_); }
  double least_depth() const { return std::ranges::min(depths_); }
  Real3 normal(Point at) const;
  // These three are for a point that may be anywhere within `reach` of this one, along each axis.
  Real depth_near(Point at, double reach) const { return near(at, reach, depths_, false); }
  Real inverse_w_near(Point at, double reach) const { return near(at, reach, inverse_w_, false); }
  // `is_inside` keeps the point within the triangle, and `ulp` is that of a lesser precision.
  Real varying(Point at, double reach, bool is_inside, const Real3& values, bool perspective,
               double ulp) const;

 private:
  struct Edge {
    double a, b, c;  // a·x + b·y + c, the same for both triangles that share the edge.
    double reach;    // How far snapping can move that.
    double open;     // The same, with the doubt about a sample.
    uint64_t key;
    bool inside_is_positive;
  };

  Real interpolate(Point at, const Vec3& values, bool perspective) const;
  Real near(Point at, double reach, const Vec3& values, bool perspective) const;

  std::array<std::array<float, 3>, 3> normals_;
  std::array<float, 3> leverage_;
  std::array<Edge, 3> edges_;  // Each opposite its vertex.
  Vec3 depths_;
  Vec3 inverse_w_;
  Box box_;
  double area_;
  bool is_clockwise_;
  bool may_be_clipped_;
  double sample_slack_;  // How far a sample may lie from its given position, along each axis.
  double slack_ = 0;  // How far a vertex can move: nothing if all three lie on the subpixel grid.
};

}  // namespace tileproof::reference
