// Hidden surface removal may skip work, or give up, and the picture must not show which.
#include <numeric>

#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

struct Obstacle {
  Effect effect = Effect::none;
  bool stencil_masked = false;
};
const Axis<Obstacle> kObstacle{"obstacle",
                               {{"opaque", {}},
                                {"discard", {Effect::discard}},
                                {"depth_output", {Effect::depth_output}},
                                {"stencil_masked", {.stencil_masked = true}}}};
const Axis<Effect> kDiscard{"tests", {{"late", Effect::discard}, {"early", Effect::early_discard}}};
const Axis<DepthState> kDepthWrite{"depth_state",
                                   {{"no_depth_write", kDepthTestOnly}, {"depth_write", kOpaque}}};

// Back to front, front to back and shuffled give one G-buffer and one picture.
LAYOUT_CASE(Visibility, any_order, every_path() * kObstacle) {
  DeferredFrame frame{.scene = scenes::layers(), .stencil_masked = t[kObstacle].stencil_masked};
  if (frame.stencil_masked) frame.depth_format = t.depth_stencil_format();
  std::vector<Object>& objects = frame.scene.objects;
  objects[3].effect = objects[6].effect = t[kObstacle].effect;
  Frame& first = t.verify(frame);
  std::vector<int> all_views(first.plan.views.size());
  std::iota(all_views.begin(), all_views.end(), 0);
  for (const bool shuffles : {false, true}) {
    shuffles ? Random(1).shuffle(objects) : std::reverse(objects.begin(), objects.end());
    first.expect(SameBits{"the order of draws", t.frame(frame).plan, all_views});
  }
}

// A self-reading draw needs what is behind it, which a tiler would rather never have shaded.
CASE(Visibility, self_read_between_layers, every_path() * kOneOrFourSamples, about("self_read")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples]});
  std::vector<Command> draws;
  for (const int layer : {7, 6, 5, 4, 3, 2, 1}) {
    const Shared<Mesh> mesh = probe.triangle(layer, layer);
    draws.emplace_back(layer == 4 ? probe.fold(probe.everywhere(layer), kOpaque)
                                  : probe.paint(mesh, kOpaque));
  }
  Step& step = probe.add_step(draws);
  Frame& first = t.verify(probe);
  std::swap(step.commands[0], step.commands[2]);
  std::swap(step.commands[4], step.commands[6]);
  first.expect(SameBits{"the order of draws", probe.plan(), {1}});
}

// A discarded fragment writes no colour. It writes depth and stencil only after early tests.
CASE(Visibility, discard, every_path() * kDiscard * kDepthWrite, quick(), about("discard")) {
  Probe probe({.depth = t.depth_stencil_format()});
  Draw cut_out = probe.paint(probe.triangle(1, 2), t[kDepthWrite], t[kDiscard]);
  cut_out.stencil = {Compare::always, 7, StencilOp::replace};
  Draw behind = probe.paint(probe.quad({0, 14, 44, 14}, 4), kDepthTestOnly);
  behind.stencil = {Compare::not_equal, 7};
  probe.add_step({probe.paint(probe.triangle(0, 5), kOpaque), cut_out, behind});
  t.verify(probe);
}

// Lighting reads depth at its own pixel, and rebuilds the position from it.
LAYOUT_CASE(Visibility, position_from_depth, every_path() * depth_formats_of(layout),
            about("depth_read")) {
  t.verify({.scene = scenes::gallery({64, 40}),
            .depth_format = t[kDepthFormat],
            .position_from_depth = true});
}

bool has_class_in_depth(const Layout& layout) {
  return std::ranges::any_of(layout.fields, &Field::copied_to_depth);
}

// A shader copies the class into depth, and each lighting draw finds its pixels by an EQUAL test.
LAYOUT_CASE(Visibility, class_in_depth,
            only_if(has_class_in_depth(layout),
                    every_path() * samples_of(layout, kOneOrFourSamples))) {
  std::vector<Material> every_class = *scenes::every_packed_byte().materials;
  for (uint32_t i = 0; i < every_class.size(); ++i) every_class[i].class_id = i;
  for (const Scene& scene : {scenes::class_edges(), scene_of_cells(every_class, 16, {2, 2})}) {
    DeferredFrame frame{.layout = &t.layout(),
                        .scene = scene,
                        .samples = t[kOneOrFourSamples],
                        .class_depth_test = Compare::equal};
    const Plan selecting = t.verify(lower(frame)).plan;
    frame.class_depth_test = Compare::less;
    t.verify(lower(frame))
        .expect(JudgedAlike{
            selecting,
            "class / 255 must be the same depth from a vertex as from a fragment shader"});
  }
}

// What a shader wrote to depth is what a later step reads, in each sample.
CASE(Visibility, depth_input, every_path() * kOneOrFourSamples * kDepthFormat, quick({"1x_d16"}),
     about("depth_read")) {
  Probe probe({.depth = t[kDepthFormat], .samples = t[kOneOrFourSamples]});
  const Draw rough = probe.paint(probe.triangle(1), kOpaque, Effect::depth_output);
  probe.add_step({probe.paint(probe.triangle(0, 3), kOpaque), rough});
  probe.add_reading_step({"gather"}, true);
  t.verify(probe);
}

// Control: without the depth test, the order shows.
CASE(Visibility, control_no_depth_test, every_path()) {
  Probe probe({.depth = Format::D16_UNORM});
  Step& step = probe.add_step(
      {probe.paint(probe.triangle(0, 2), kOpaque), probe.paint(probe.triangle(1, 5), kOpaque)});
  Frame& tested = t.verify(probe);
  step.draws()[1]->depth.test = Compare::always;
  tested.expect_damage(JudgedAlike{probe.plan()}, "drawing without the depth test");
}

}  // namespace
}  // namespace tileproof
