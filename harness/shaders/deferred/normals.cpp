#include "shaders/deferred/normals.h"

namespace tileproof::reference {
namespace {

Real to_unit_range(Real x) { return x * 0.5 + 0.5; }
Real to_signed_range(Real x) { return x * 2 - 1; }

// Near zero, either sign lands on a point of the octahedron's border that means the same direction.
bool is_positive(Real x, Choices& choices) {
  return x.low > 0 || (x.high >= 0 && choices.choose(x.value >= 0));
}

Real4 encode_octahedral(const Real3& n, Choices& choices) {
  const Real taxicab = abs(n[0]) + abs(n[1]) + abs(n[2]);
  const Real u = n[0] / taxicab;
  const Real v = n[1] / taxicab;
  if (n[2].low >= 0 || (n[2].high >= 0 && choices.choose(n[2].value >= 0))) {
    return {to_unit_range(u), to_unit_range(v)};
  }
  const Real folded_u = 1 - abs(v);
  const Real folded_v = 1 - abs(u);
  return {to_unit_range(is_positive(u, choices) ? folded_u : -folded_u),
          to_unit_range(is_positive(v, choices) ? folded_v : -folded_v)};
}

Real3 decode_octahedral(Real u, Real v) {
  const Real z = 1 - abs(u) - abs(v);
  const Real fold = max(-z, 0);
  return {u.value >= 0 ? u - fold : u + fold, v.value >= 0 ? v - fold : v + fold, z};
}

}  // namespace

Real4 encode_normal(Encoding encoding, const Real3& normal, Choices& choices) {
  if (encoding == Encoding::octahedral) return encode_octahedral(normal, choices);
  return {to_unit_range(normal[0]), to_unit_range(normal[1]), to_unit_range(normal[2])};
}

Real3 decode_normal(Encoding encoding, const Real4& components) {
  const Real x = to_signed_range(components[0]);
  const Real y = to_signed_range(components[1]);
  switch (encoding) {
    case Encoding::octahedral: return normalize(decode_octahedral(x, y));
    case Encoding::normal_xy: return normalize({x, y, sqrt(max(1 - squared(x) - squared(y), 0))});
    default: return normalize({x, y, to_signed_range(components[2])});
  }
}

}  // namespace tileproof::reference
