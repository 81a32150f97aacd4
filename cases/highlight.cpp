#include "highlight.h"

#include <cmath>

#include "plan/shapes.h"
#include "scenes.h"

namespace tileproof::highlight {
namespace {

constexpr double kPeak = 4;
constexpr double kLobeWidths = 4;  // From a panel's centre to its edge.

}  // namespace

Scene scene(const Vec3& centre, const std::vector<double>& roughnesses) {
  const Vec3 n = normalized(centre);
  const Vec3 across = normalized({n[2], 0, -n[0]});
  const Vec3 down{n[2] * across[1] - n[1] * across[2], n[0] * across[2] - n[2] * across[0],
                  n[1] * across[0] - n[0] * across[1]};
  Scene result{.size = {kPanel * static_cast<int>(roughnesses.size()), kPanel},
               .lights = {},
               .ambient = 0,
               .shadow = Shadow::none,
               .view = n};
  std::vector<Material> materials;
  // Each pixel has a material of its own, so that its normal owes nothing to interpolation.
  for (int y = 0; y < kPanel; ++y) {
    for (int x = 0; x < result.size.width; ++x) {
      const double roughness = roughnesses[x / kPanel];
      const double radians_a_pixel = 2 * kLobeWidths * roughness * roughness / kPanel;
      const double u = (x % kPanel + 0.5 - kPanel / 2.0) * radians_a_pixel;
      const double v = (y + 0.5 - kPanel / 2.0) * radians_a_pixel;
      const double w = std::sqrt(1 - u * u - v * v);
      Material& material = materials.emplace_back(
          Material{.albedo = {1, 1, 1}, .smoothness = 1 - roughness, .metallic = 1});
      for (int c = 0; c < 3; ++c) material.normal[c] = u * across[c] + v * down[c] + w * n[c];
    }
  }
  for (size_t i = 0; i < roughnesses.size(); ++i) {
    // Head on, the lobe peaks at 1 / (4 roughness^4).
    result.lights.push_back({n, kPeak * 4 * std::pow(roughnesses[i], 4),
                             Rect{static_cast<int>(i) * kPanel, 0, kPanel, kPanel}});
  }
  result.objects = {{FlatMesh(result.size).grid({1, 1}, materials.size(), 0.5)}};
  result.materials = std::move(materials);
  return result;
}

bool can_unquantise(const Layout& layout) {
  return has_plain_normal(layout) && layout.attachments.size() < 7;
}

Layout with_float_normals(Layout layout) {
  const auto attachment = static_cast<int>(layout.attachments.size());
  layout.attachments.push_back({"normals", Format::R32G32B32A32_SFLOAT});
  layout.programs = {};
  for (Field& field : layout.fields) {
    if (field.role != Role::normal) continue;
    field.encoding = Encoding::normal;
    field.is_signed = false;
    field.rounding.reset();
    field.components.clear();
    for (int c = 0; c < 3; ++c) field.components.push_back({{{attachment, c, 0, 32}}, 32, true});
  }
  return layout;
}

}  // namespace tileproof::highlight
