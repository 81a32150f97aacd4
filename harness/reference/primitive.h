#pragma once

#include <variant>

#include "plan/draw.h"
#include "reference/stroke.h"

namespace tileproof::reference {

// What a fragment comes from.
class Primitive {
 public:
  Primitive(std::variant<Triangle, Stroke> shape, Corners corners, uint32_t its_material,
            bool is_front)
      : vertices(corners), material(its_material), faces_front(is_front), shape_(shape) {}

  // Null for a line or a point.
  const Triangle* triangle() const { return std::get_if<Triangle>(&shape_); }

  const Box& box() const { return triangle() ? triangle()->box() : stroke().box(); }
  // The columns [first, second) that it may touch in a row of pixels.
  std::pair<int, int> span(int row) const {
    return triangle() ? triangle()->span(row) : stroke().span(row);
  }
  bool covers(Point sample, Choices& choices) const {
    return triangle() ? triangle()->covers(sample, choices) : stroke().covers(sample, choices);
  }
  // From 0 at the near plane to 1 at the far one.
  Real depth(Point sample) const {
    return triangle() ? triangle()->depth(sample) : stroke().depth(sample);
  }
  Real3 normal(Point at) const { return triangle() ? triangle()->normal(at) : stroke().normal(at); }

  Corners vertices;
  uint32_t material;
  bool faces_front;
  // Two with the same one, unless it is 0, have exactly the same depths (invariance).
  uint32_t identity = 0;

 private:
  const Stroke& stroke() const { return std::get<Stroke>(shape_); }

  std::variant<Triangle, Stroke> shape_;
};

// Adds those of a draw that are not culled. Their identities count on from `first_identity`.
void add_primitives(const Draw& draw, Size target, Doubts doubts, uint32_t first_identity,
                    std::vector<Primitive>& primitives);

}  // namespace tileproof::reference
