#pragma once

#include "reference/raster.h"

namespace tileproof::reference {

// A line or a point in framebuffer coordinates. A line may be a rectangle, a parallelogram or
// Bresenham's (primsrast-lines-basic), so only a sample on which all three agree is settled.
class Stroke {
 public:
  // `breadth` is a line's width or a point's size.
  Stroke(const Mesh& mesh, Corners vertices, const Viewport& viewport, int breadth, Doubts doubts);

  const Box& box() const { return box_; }
  std::pair<int, int> span(int row) const;
  bool covers(Point sample, Choices& choices) const;
  Real depth(Point sample) const;
  Real3 normal(Point at) const;

 private:
  // How far inside a sample lies, in pixels: for the way that covers least, and for the most.
  struct Margins {
    double least;
    double most;
  };

  Margins point_margins(Point sample) const;
  Margins line_margins(Point sample) const;
  double distance_along(Point at) const;
  double margin_in_viewport(Point at) const;

  std::array<Projected, 2> ends_;
  std::array<std::array<float, 3>, 2> normals_;
  Rect viewport_;
  bool is_point_;
  double half_breadth_;
  double length_;
  double slack_;
  Box box_;
};

}  // namespace tileproof::reference
