#pragma once

#include "reference/real.h"

namespace tileproof::reference {

struct Surface {
  Real3 albedo{0.5, 0.5, 0.5};
  uint32_t class_id = 0;
  Real3 normal{0, 0, 1};
  Real smoothness = 0.5;
  Real metallic = 0;
  Real translucency = 0;
  Real anisotropy = 0;
  Real occlusion = 1;
  Real shadow = 1;
  std::optional<Real3> specular;  // Head on, of what is no metal.
  std::optional<Real3> emissive;
  std::optional<Real> depth;
};

// With what the surface emits, under the same intensity.
Real3 sky_light(const Surface& surface, Real intensity);
// What a surface sends to the eye of a light of intensity 1. docs/cases.md lists the models.
Real3 reflected_light(const Surface& surface, const Real3& to_light, const Real3& to_eye);
}  // namespace tileproof::reference
