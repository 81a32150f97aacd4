// Normals over the whole sphere, from the geometry shader to the lighting shader.
#include "axes.h"
#include "deferred/value_sweep.h"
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

const Shared<std::vector<Vec3>>& directions() {
  static const Shared<std::vector<Vec3>> all = [] {
    constexpr size_t kCount = 64 * 64;
    std::vector<Vec3> list = awkward_directions();
    const size_t even = kCount - list.size();
    for (size_t i = 0; i < even; ++i) list.push_back(even_direction(i, even));
    return list;
  }();
  return all;
}

DeferredFrame decoding(const Layout& layout) {
  static const Scene scene = [] {
    std::vector<Material> materials;
    for (const Vec3& direction : *directions()) materials.push_back({.normal = direction});
    return scene_of_cells(std::move(materials), 64);
  }();
  return {.layout = &layout, .scene = scene, .decoded_field = index_of(layout, Role::normal)};
}

KeepsDirections as_well_as(std::optional<OctahedralCodes> codes, std::optional<Plan> plan = {}) {
  return {kLighting, directions(), codes, std::move(plan)};
}

// Each encoding keeps directions as well as its width allows.
CASE(Normal, angular_error, every_path() * kNormalStorage, quick({"10bit", "16bit"})) {
  const auto& [stored_as, codes] = t[kNormalStorage];
  t.verify(decoding(builtin_layout(stored_as))).expect(as_well_as(codes));
}

// A user's encoding is held to the reference, and its error is stated.
LAYOUT_CASE(Normal, own_normals,
            only_if(!layout.is_builtin && has_plain_normal(layout), every_path())) {
  t.verify(decoding(t.layout())).expect(as_well_as({}));
}

// Control: an sRGB view bends the values. Only a texture can have a view of its own.
CASE(Normal, control_srgb_view, on({Path::sampled, Path::dynamic})) {
  DeferredFrame apart = decoding(t.layout());
  apart.split = Split::pass;
  Frame& frame = t.verify(apart);
  Plan bent = frame.plan;
  bent.views.push_back({.name = "as sRGB", .image = kNormals, .format = Format::R8G8B8A8_SRGB});
  Pass& reading = *bent.passes().back();
  reading.attachments[kNormals].view = reading.steps[0].inputs[kNormals] =
      static_cast<int>(bent.views.size()) - 1;
  frame.expect_damage(as_well_as(kEightBits.codes, bent), "an sRGB view of the normals");
}

// Control: x and y alone lose the lower hemisphere and the horizon.
CASE(Normal, control_xy_only, every_path()) {
  t.verify(decoding(builtin_layout("normal_xy")))
      .expect_damage(as_well_as(kEightBits.codes), "storing only x and y");
}

}  // namespace
}  // namespace tileproof
