#include "shaders/deferred/lighting.h"

namespace tileproof::reference {
namespace {

template <class PerChannel>
Real3 each_channel(PerChannel channel) {
  return {channel(0), channel(1), channel(2)};
}

Real3 microfacet(const Surface& s, const Real3& to_light, const Real3& halfway) {
  const Real alpha = squared(1 - s.smoothness);
  const Real3 sine = cross(s.normal, halfway);
  const Real distribution =
      squared(alpha / (length_squared(sine) + squared(dot(s.normal, halfway) * alpha)));
  const Real cosine = dot(to_light, halfway);
  const Real lobe = distribution * 0.25 / max(squared(cosine), 0.125);
  const Real schlick = squared(squared(1 - cosine)) * (1 - cosine);
  const Real dielectric = as(cosine.ulp, 0.04);
  return each_channel([&](int c) {
    const Real head_on = mix(s.specular ? (*s.specular)[c] : dielectric, s.albedo[c], s.metallic);
    return (head_on + (1 - head_on) * schlick) * lobe;
  });
}

}  // namespace

Real3 sky_light(const Surface& surface, Real intensity) {
  constexpr Vec3 kGround{0.25, 0.1875, 0.125};
  constexpr Vec3 kZenith{0.5, 0.625, 0.875};
  const Real height = surface.normal[1] * 0.5 + 0.5;
  const Real strength = surface.occlusion * intensity;
  return each_channel([&](int c) {
    const Real sky =
        surface.albedo[c] * (kGround[c] + (kZenith[c] - kGround[c]) * height) * strength;
    return surface.emissive ? sky + (*surface.emissive)[c] * intensity : sky;
  });
}

Real3 reflected_light(const Surface& s, const Real3& to_light, const Real3& to_eye) {
  const Real signed_cosine = dot(s.normal, to_light);
  const Real lambert = max(signed_cosine, 0);
  const Real3 body = each_channel([&](int c) { return s.albedo[c] * (1 - s.metallic); });
  const auto facing_eye = [&] { return max(dot(s.normal, to_eye), 0); };
  const auto halfway = [&] {
    return normalize(each_channel([&](int c) { return to_light[c] + to_eye[c]; }));
  };

  switch (s.class_id) {
    case kTerrain: {
      const Real retro = max(dot(to_light, to_eye) - lambert * facing_eye(), 0);
      const Real strength = lambert * (0.625 + retro * (1 - s.smoothness));
      return each_channel([&](int c) { return body[c] * strength; });
    }
    case kPlant: {
      constexpr Vec3 kLeafTint{1, 1.5, 0.25};
      const Real transmitted = max(0.25 - signed_cosine, 0) * s.translucency;
      return each_channel([&](int c) { return body[c] * (lambert + kLeafTint[c] * transmitted); });
    }
    case kCharacter: {
      const Real sheen = squared(1 - facing_eye()) * (lambert + 0.25);
      return each_channel([&](int c) {
        return body[c] * (lambert * 0.5) + mix(1, s.albedo[c], s.metallic) * sheen;
      });
    }
    case kSkin: {
      constexpr Vec3 kWrap{0.625, 0.25, 0.125};
      constexpr Vec3 kScale{0.625, 0.75, 0.875};
      const Real3 gloss = microfacet(s, to_light, halfway());
      return each_channel([&](int c) {
        return body[c] * max(signed_cosine + kWrap[c], 0) * kScale[c] + gloss[c] * lambert;
      });
    }
    case kHair: {
      const Real3 h = halfway();
      Real band = max(1 - squared(h[1] - s.normal[1] * dot(s.normal, h)), 0);
      for (int power = 1; power < 32; power *= 2) band = squared(band);
      return each_channel([&](int c) { return (body[c] * 0.5 + band * s.anisotropy) * lambert; });
    }
    default: {
      const Real3 gloss = microfacet(s, to_light, halfway());
      return each_channel([&](int c) { return (body[c] + gloss[c]) * lambert; });
    }
  }
}

}  // namespace tileproof::reference
