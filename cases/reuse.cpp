// Bits that mean one thing for one class or at one time, and another for the next.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

constexpr int kSteps = 8;

// A row for each class. Along it only the shared channel changes.
Scene shared_channel_sweep() {
  std::vector<Material> materials;
  for (uint32_t i = 0; i < 8 * kSteps; ++i) {
    const double shared = i % kSteps / (kSteps - 1.0);
    materials.push_back({.albedo = {0.8, 0.6, 0.4},
                         .class_id = i / kSteps,
                         .normal = {0.6, 0, 0.8},
                         .metallic = shared,
                         .translucency = shared,
                         .anisotropy = shared,
                         .unused = shared});
  }
  Scene scene = scene_of_cells(std::move(materials), kSteps, {4, 4});
  // One light from the front, for the highlights, and one from behind, for the leaves.
  scene.lights = {{{0.5, 0.1, 1}}, {{-0.9, 0, -0.3}}};
  scene.shadow = Shadow::none;
  return scene;
}

// Each class lights by its own meaning of the channel, and one that gives it none ignores it.
CASE(Reuse, shared_channel, every_path() * kPrecision, quick({"mediump"})) {
  Frame& frame = t.verify({.scene = shared_channel_sweep(), .precision = t[kPrecision]});
  for (int class_id = 0; class_id < 8; ++class_id) {
    const bool has_meaning = t.layout().fields.back().role_for(class_id) != Role::none;
    frame.expect(Differs{text("class {}", class_id),
                         "the shared channel",
                         {0, 4 * class_id},
                         {4 * kSteps - 1, 4 * class_id},
                         has_meaning});
  }
}

// The ambient stage reads occlusion and overwrites it with shadow, and the class stays.
LAYOUT_CASE(Reuse, occlusion_becomes_shadow,
            only_if(layout.field_with(Role::shadow),
                    every_path() * samples_of(layout, kOneOrFourSamples))) {
  t.verify({.scene = scenes::every_packed_byte(), .samples = t[kOneOrFourSamples]});
}

// Control: whoever reads occlusion after the ambient stage gets the shadow instead.
CASE(Reuse, control_late_occlusion, every_path()) {
  t.verify({.scene = scenes::every_packed_byte()})
      .expect_damage(Outlives{"occlusion"}, "reading occlusion late", "occlusion");
}

}  // namespace
}  // namespace tileproof
