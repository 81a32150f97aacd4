// What the reference allows a mesh to cover at a pixel's centre.
#pragma once

#include "reference/primitive.h"

namespace tileproof::reference {

class Coverage {
 public:
  Coverage(const Draw& draw, Size target) { add_primitives(draw, target, {}, 0, primitives_); }

  // Whether some way of settling what is open gives this answer.
  bool allows(int x, int y, bool is_covered) const {
    Choices choices;
    do {
      if ((covering(x, y, choices) != nullptr) == is_covered) return true;
    } while (choices.next());
    return false;
  }

  const Primitive* covering(int x, int y, Choices& choices) const {
    for (const Primitive& each : primitives_) {
      if (y + 1 < each.box().min.y || y > each.box().max.y) continue;
      const auto [first, end] = each.span(y);
      if (x >= first && x < end && each.covers({x + 0.5, y + 0.5}, choices)) return &each;
    }
    return nullptr;
  }

 private:
  std::vector<Primitive> primitives_;
};

}  // namespace tileproof::reference
