// Multiview, as headsets use it: each view has its own layer, geometry and materials.
#include "plan/multiview.h"

#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

constexpr uint8_t kBothEyes = 0b11;
const Axis<uint8_t> kViewMask{
    "view_mask", {{"two", kBothEyes}, {"second", 0b10}, {"gap", 0b101}, {"four", 0b1111}}};
const Axis<Ways> kStereoWay =
    ways_named({"instanced", "indexed_indirect", "secondary", "bound_once", "dynamic_state",
                "by_render_pass", "narrow", "commands2", "imageless", "least_usage", "aliased"});

// The third attachment is first used, and so cleared, in the second subpass.
Probe stereo_probe(Format depth, int samples) {
  Probe probe({.formats = {3, Format::R8G8B8A8_UNORM},
               .depth = depth,
               .samples = samples,
               .size = {36, 20}});
  Draw first = probe.paint(probe.triangle(0, 5), kOpaque);
  first.stencil = {.on_pass = StencilOp::increment};
  probe
      .add_step({first, ClearRect{1, {3, 12, 20, 5}, {1, 0, 1, 0}},
                 probe.paint(probe.triangle(1, 2), kOpaque)})
      .outputs = {0, 1};
  probe.add_step(
      {probe.paint(probe.triangle(2, 3), kOpaque), probe.fold(probe.quad({4, 2, 20, 9}))});
  probe.add_reading_step({"gather"}, true).draws()[0]->mesh = probe.quad({0, 0, 20, 20});
  if (samples > 1) probe.resolve(0, ResolveBy::in_pass);
  return probe;
}

// A headset's frame: with four samples, only the resolved light of each eye leaves the chip.
LAYOUT_CASE(Multiview, deferred, every_path() * samples_of(layout, kOneOrFourSamples),
            quick_on_every_path({"4x"}), about("multiview")) {
  const int samples = t[kOneOrFourSamples];
  DeferredFrame frame{.layout = &t.layout(),
                      .scene = scenes::class_edges(),
                      .samples = samples,
                      .resolve = samples > 1 ? ResolveBy::in_pass : ResolveBy::none,
                      .transient = samples > 1};
  std::vector<Material> materials = *frame.scene.materials;
  materials.push_back(materials[0]);
  frame.scene.materials = materials;
  t.verify(with_multiview(lower(frame), kBothEyes));
}

// Clears, self-reads, depth reads and resolves reach each layer in the mask, and no other.
CASE(Multiview, masks, every_path() * kViewMask * kOneOrFourSamples, quick({"two_4x", "gap_1x"}),
     about("multiview")) {
  t.verify(with_multiview(stereo_probe(t.depth_stencil_format(), t[kOneOrFourSamples]).frame(),
                          t[kViewMask]));
}

// The ways of recording that a driver must do otherwise for several views.
CASE(Multiview, one_way, on({Path::subpass, Path::dynamic, Path::local_read}) * kStereoWay,
     about("multiview")) {
  t.verify(with_multiview(stereo_probe(t.depth_stencil_format(), 1).frame(), kBothEyes))
      .recording.ways = t[kStereoWay];
}

// The views begin at a later layer and level. A second pass loads them, within a render area.
CASE(Multiview, later_layers, every_path(), about("multiview")) {
  Probe probe({.depth = Format::D16_UNORM, .size = {36, 20}});
  probe.add_step({probe.paint(probe.triangle(0, 5), kOpaque)});
  probe.add_pass().area = Rect{0, 0, 29, 15};
  probe.add_step({probe.paint(probe.triangle(1, 2), kOpaque)});
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 16, 20});
  Frame frame = with_multiview(probe.frame(), kBothEyes);
  for (View& view : frame.plan.views) {
    ImageSpec& image = frame.plan.images[view.image];
    image = {image.name, image.format, {72, 40}, 1, 2, 4};
    view.level = 1;
    view.layer = 1 + view.image % 2;
  }
  t.verify(frame);
}

// Headsets multisample on chip, with no multisampled image.
CASE(Multiview, render_to_single_sampled, both_kinds_of_pass(), about("render_to_single_sampled")) {
  Probe probe({.depth = Format::D16_UNORM});
  probe.add_step(
      {probe.paint(probe.triangle(0, 5), kOpaque), probe.paint(probe.triangle(1, 2), kOpaque)});
  probe.pass().on_chip_samples = 4;
  probe.attachment(probe.depth()).store = Store::dont_care;
  t.verify(with_multiview(probe.frame(), kBothEyes));
}

// A query takes a slot for each view, and those add up to what all views drew.
CASE(Multiview, occlusion_query, both_kinds_of_pass(), about("multiview")) {
  Probe probe({.depth = Format::D16_UNORM, .size = {64, 16}});
  std::vector<Command> draws{probe.paint(probe.quad({0, 0, 20, 16}, 1), kOpaque)};
  for (const int left : {4, 44}) {
    Draw draw = probe.paint(probe.quad({left, 2, 20, 9}), kOpaque);
    draw.query = probe.add_query({text("from column {}", left), true});
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(with_multiview(probe.frame(), kBothEyes));
}

}  // namespace
}  // namespace tileproof
