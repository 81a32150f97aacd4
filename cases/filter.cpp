// The packed byte after the pass: copied, blitted, sampled and read by its neighbours.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<PostKind> kRead{"read",
                           {{"copy", PostKind::copy},
                            {"nearest_blit", PostKind::blit_nearest},
                            {"mirrored_blit", PostKind::blit_mirrored},
                            {"point_sampling", PostKind::sample_nearest},
                            {"post_process", PostKind::post_process}}};

// Nothing that reads single texels changes a field, in any attachment.
LAYOUT_CASE(Filter, keeps_byte, every_path() * kRead) {
  Plan plan = t.plan({.scene = scenes::every_packed_byte()});
  for (int i = 1; i < plan.color_count(); ++i) {
    const bool is_shaded = t[kRead] != PostKind::copy && !Post{t[kRead]}.is_blit();
    if (is_shaded && info(plan.attachments[i].format).is_integer()) continue;
    plan.posts.push_back({t[kRead], i});
  }
  t.verify(plan);
}

// sRGB converts the albedo beside the byte, through blending, fetch and sampling, and never alpha.
CASE(Filter, srgb_albedo, every_path() * kDecalMethod) {
  const Scene scene = scenes::every_packed_byte();
  Plan plan = t.plan({.layout = &builtin_layout("compact_srgb"),
                      .scene = scene,
                      .decals = {{.area = {0, 0, 24, 32}, .method = t[kDecalMethod]}}});
  plan.posts = {{PostKind::sample_nearest, 1}};
  t.verify(plan);
}

// Fetch sees one pixel, so an outline around classes needs that attachment stored; the rest can
// stay on chip.
CASE(Filter, neighbourhood, every_path()) {
  Plan plan = t.plan({.scene = scenes::layers(), .transient = true});
  plan.attachments[1].transient = false;
  plan.passes[0].ops[1].store = Store::store;
  plan.posts = {{PostKind::outline, 1}, {PostKind::gathered_outline, 1}};
  t.verify(plan);
}

// Control: between class 5 (byte 176) and class 0 (byte 16), a linear filter gives classes 4 and 1.
CASE(Filter, control_linear, every_path()) {
  Scene scene = scenes::cells({{.class_id = kHair, .normal = {0, 0, 1}, .occlusion = 16 / 31.0},
                               {.class_id = kLit, .normal = {0, 0, 1}, .occlusion = 16 / 31.0}},
                              2, {8, 8});
  Plan nearest = t.plan({.scene = scene, .decoded_field = 1});
  Plan linear = nearest;
  nearest.posts = {{PostKind::sample_nearest, 1}};
  linear.posts = {{PostKind::sample_linear, 1}};
  // The bytes are the predicted 136 and 56, and the check on fields sees them for what they are.
  t.verify(linear);
  t.expect_damage(t.mistake(nearest, linear), "linear filtering", "class");
}

}  // namespace
}  // namespace tileproof
