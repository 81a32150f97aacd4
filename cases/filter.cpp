// The packed byte after the pass: copied, blitted, sampled and read by its neighbours.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

struct Reader {
  void (*add)(Frame& frame, int view);
  bool takes_integers = true;
};

const Axis<Reader> kRead{
    "read",
    {{"copy", {[](Frame& frame, int view) { add_copy(frame, view); }}},
     {"nearest_blit", {[](Frame& frame, int view) { add_blit(frame, view); }}},
     {"mirrored_blit", {[](Frame& frame, int view) { add_blit(frame, view, true); }}},
     {"point_sampling",
      {[](Frame& frame, int view) { add_enlarging_pass(frame, view, Filter::nearest); }, false}},
     {"post_process", {[](Frame& frame, int view) { add_post_process(frame, view); }, false}}}};

// Nothing that reads single texels changes a field, in any attachment.
LAYOUT_CASE(Filter, keeps_byte, every_path() * kRead,
            quick({"nearest_blit", "mirrored_blit", "point_sampling"})) {
  Frame& frame = t.verify({.scene = scenes::every_packed_byte()});
  for (const int view : frame.checks.packed_views) {
    if (t[kRead].takes_integers || !info(frame.plan.format_of(view)).is_integer())
      t[kRead].add(frame, view);
  }
}

// sRGB converts the albedo beside the byte, through blending, fetch and sampling, and never alpha.
CASE(Filter, srgb_albedo, every_path() * kDecalMethod, quick({"write_mask"}), about("srgb")) {
  Frame& frame = t.verify({.layout = &builtin_layout("compact_srgb"),
                           .scene = scenes::every_packed_byte(),
                           .decals = {{.area = {0, 0, 24, 32}, .method = t[kDecalMethod]}}});
  add_enlarging_pass(frame, kPackedBytes, Filter::nearest);
}

// Fetch sees one pixel, so an outline around classes needs that attachment stored; the rest can
// stay on chip.
CASE(Filter, neighbourhood, every_path(), quick()) {
  Frame& frame = t.verify({.scene = scenes::layers(), .transient = true});
  frame.plan.image_of(kPackedBytes).transient = false;
  frame.plan.passes()[0]->attachments[kPackedBytes].store = Store::store;
  for (const bool gathers : {false, true}) add_outline(frame, kPackedBytes, gathers);
}

// A compute pass sees each sample of the stored G-buffer, as tiled lighting would.
CASE(Filter, dispatch, every_path() * kOneOrFourSamples, quick({"1x"})) {
  Frame& frame = t.verify({.scene = scenes::class_edges(), .samples = t[kOneOrFourSamples]});
  for (const int view : frame.checks.packed_views) add_dispatch(frame.plan, view);
}

// Control: between class 5 (byte 176) and class 0 (byte 16), a linear filter gives classes 4 and 1.
CASE(Filter, control_linear, every_path()) {
  Scene scene = scene_of_cells({{.class_id = kHair, .normal = {0, 0, 1}, .occlusion = 16 / 31.0},
                                {.class_id = kLit, .normal = {0, 0, 1}, .occlusion = 16 / 31.0}},
                               2, {8, 8});
  Frame nearest = t.frame({.scene = scene, .decoded_field = index_of(t.layout(), Role::class_id)});
  Frame linear = nearest;
  add_enlarging_pass(nearest, kPackedBytes, Filter::nearest);
  add_enlarging_pass(linear, kPackedBytes, Filter::linear);
  // The bytes are the predicted 136 and 56, and the check on fields sees them for what they are.
  t.verify(linear);
  t.verify(nearest).expect_damage(JudgedAlike{linear.plan}, "linear filtering", "class");
}

}  // namespace
}  // namespace tileproof
