// Normals over the whole sphere, from the geometry shader to the lighting shader.
#include "axes.h"
#include "judge/angles.h"
#include "scenes.h"

namespace tileproof {
namespace {

struct NormalStorage {
  const char* layout;
  OctahedralCodes codes;  // The means are over 4 million even directions.
};

constexpr NormalStorage kEightBits{"compact", {2.0 / 255, 0.3355}};
const Axis<NormalStorage> kNormalStorage{"normals",
                                         {{"8bit", kEightBits},
                                          {"10bit", {"normal10", {2.0 / 1023, 0.0836}}},
                                          {"12bit", {"normal12", {2.0 / 4095, 0.0209}}},
                                          {"16bit", {"normal16", {2.0 / 65535, 0.0013}}},
                                          {"snorm16", {"normal_snorm", {1.0 / 32767, 0.0013}}},
                                          {"fp16", {"normal_fp16", {0x1p-10, 0.0295}}}}};

// Even directions, then the axes, the diagonals and each side of the fold.
const std::vector<Vec3>& directions() {
  static const std::vector<Vec3> all = [] {
    constexpr size_t kCount = 64 * 64;
    constexpr std::array kSteps{-1.0, -1e-3, 0.0, 1e-3, 1.0};
    std::vector<Vec3> list;
    for (int i = 0; i < 125; ++i) {
      const Vec3 direction{kSteps[i % 5], kSteps[i / 5 % 5], kSteps[i / 25]};
      const auto is_long = [](double part) { return part * part == 1; };
      if (std::ranges::any_of(direction, is_long)) list.push_back(normalized(direction));
    }
    const size_t even = kCount - list.size();
    for (size_t i = 0; i < even; ++i) list.push_back(even_direction(i, even));
    return list;
  }();
  return all;
}

Plan decoding(const Layout& layout) {
  static const Scene scene = [] {
    std::vector<Material> materials;
    for (const Vec3& direction : directions()) materials.push_back({.normal = direction});
    return scenes::cells(std::move(materials), 64);
  }();
  return plan_of(
      {.layout = &layout, .scene = scene, .decoded_field = index_of(layout, Role::normal)});
}

AngularError record_error(Trial& t, const Image& decoded) {
  const AngularError error = angular_error(directions(), decoded);
  t.metric("mean_degrees", error.mean);
  t.metric("worst_degrees", error.worst);
  return error;
}

// Each encoding keeps directions as well as its width allows.
CASE(Normal, angular_error, every_path() * kNormalStorage) {
  const Judged got = t.verify(decoding(builtin_layout(t[kNormalStorage].layout)));
  t.expect(is_as_precise(record_error(t, got.last().images[0]), t[kNormalStorage].codes));
}

// A user's encoding is held to the reference, and its error is stated.
LAYOUT_CASE(Normal, own_normals,
            only_if(!is_builtin(layout) && layout.field_with(Role::normal), every_path())) {
  record_error(t, t.verify(decoding(t.layout())).last().images[0]);
}

// Control: an sRGB view bends the values. Only a texture can have a view of its own.
CASE(Normal, control_srgb_view, on({Path::sampled, Path::dynamic})) {
  Plan plan = decoding(t.layout());
  plan.attachments[2].read_as_srgb = true;
  t.expect_damage(is_as_precise(record_error(t, t.render(plan).images[0]), kEightBits.codes),
                  "an sRGB view of the normals");
}

// Control: x and y alone lose the lower hemisphere and the horizon.
CASE(Normal, control_xy_only, every_path()) {
  const Judged got = t.verify(decoding(builtin_layout("normal_xy")));
  t.expect_damage(is_as_precise(record_error(t, got.last().images[0]), kEightBits.codes),
                  "storing only x and y");
}

}  // namespace
}  // namespace tileproof
