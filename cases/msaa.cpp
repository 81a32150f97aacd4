// A multisampled G-buffer: fetched and lit sample by sample, and resolved only after lighting.
#include "axes.h"
#include "judge/compare.h"
#include "reference/after_pass.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<Resolve> kResolve{"resolve",
                             {{"in_pass", Resolve::in_pass}, {"command", Resolve::command}}};
const Axis<ResolveMode> kDepthMode{"mode",
                                   {{"sample_zero", ResolveMode::sample_zero},
                                    {"min", ResolveMode::min},
                                    {"max", ResolveMode::max}}};
const Axis<int> kFourSamples = kMsaa.where([](int samples) { return samples == 4; });

// Overlapping triangles, so that the samples of many pixels differ.
Probe edges(const Probe::Setup& setup) {
  Probe probe(setup);
  const DepthState depth = setup.depth ? kOpaque : DepthState{};
  probe.add_step({probe.paint(probe.triangle(0, 5), depth),
                  probe.paint(probe.triangle(1, 2), depth),
                  probe.paint(probe.triangle(2, 3), depth)});
  return probe;
}

// Each sample at a class edge is fetched and lit by its own class, then the light is resolved.
LAYOUT_CASE(Msaa, lighting, every_path() * samples_of(layout) * kResolve) {
  t.verify({.scene = scenes::class_edges(), .samples = t[kMsaa], .resolve = t[kResolve]});
}

// Only the resolved light leaves the chip.
LAYOUT_CASE(Msaa, transient, every_path() * samples_of(layout)) {
  t.verify({.scene = scenes::class_edges(),
            .samples = t[kMsaa],
            .resolve = Resolve::in_pass,
            .transient = true});
}

// A decal keeps the byte of each sample under it.
LAYOUT_CASE(Msaa, decals, every_path() * samples_of(layout) * decal_methods_of(layout)) {
  const Scene scene = scenes::class_edges();
  t.verify({.scene = scene,
            .decals = scenes::stacked_decals(scene.size, {t[kDecalMethod]}),
            .samples = t[kMsaa]});
}

// Foliage: an alpha of 0 covers no sample and 1 covers all, whether or not that alpha is stored.
CASE(Msaa, alpha_to_coverage, every_path() * kMsaa) {
  constexpr uint32_t kAlphaIsZeroOrOne = 8;
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  std::vector<Command> draws;
  for (const uint8_t mask : {15, 7}) {
    Draw draw = probe.paint(probe.triangle(mask, mask / 3), kOpaque);
    draw.alpha_to_coverage = true;
    draw.constants.channels = kAlphaIsZeroOrOne;
    draw.targets = {{mask}, {mask}};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe.plan());
}

// A centroid varying is taken inside its triangle, so no edge pixel gets an extrapolated value.
CASE(Msaa, centroid, every_path() * kMsaa) {
  // A power of two, in which these vertices need no snapping.
  Probe probe({.samples = t[kMsaa], .size = {64, 16}});
  FlatMesh row(probe.size());
  for (int i = 0; i < 5; ++i) {
    const double x = 12.25 * i;
    row.triangle({x + 1, 2.0 + i}, {x + 11.5, 5.0 - i}, {x + 3 + i, 14.25}, 0.5);
  }
  Mesh mesh = row.mesh();
  for (size_t i = 0; i < mesh.vertices.size(); ++i) mesh.vertices[i].normal[i % 3] = 1;
  Draw draw = probe.paint(mesh);
  draw.effect = Effect::centroid;
  probe.add_step({draw});
  t.verify(probe.plan());
}

// One attachment is resolved in the pass and its twin by vkCmdResolveImage; both average.
CASE(Msaa, resolve,
     every_path() * kMsaa *
         formats({Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB, Format::R16G16B16A16_SFLOAT})) {
  Probe probe = edges({.formats = {t[kFormat], t[kFormat]}, .samples = t[kMsaa]});
  probe.attachment(0).resolve = Resolve::command;
  probe.attachment(1).resolve = Resolve::in_pass;
  t.verify(probe.plan());
}

// An integer resolve takes one sample whole, so it keeps a packed byte.
CASE(Msaa, integer_resolve, every_path() * kMsaa * kResolve) {
  Probe probe = edges({.formats = {Format::R8G8B8A8_UINT}, .samples = t[kMsaa]});
  probe.attachment(0).resolve = t[kResolve];
  t.verify(probe.plan());
}

// Depth resolves in each mode, and stencil with it where the mode is the one that both must have.
CASE(Msaa, depth_resolve, every_path() * kMsaa * kDepthMode) {
  const bool with_stencil = t[kDepthMode] == ResolveMode::sample_zero;
  Probe probe = edges({{Format::R8G8B8A8_UNORM},
                       with_stencil ? t.depth_stencil_format() : Format::D16_UNORM,
                       t[kMsaa]});
  for (Command& command : probe.pass().steps[0].commands) {
    if (with_stencil) std::get<Draw>(command).stencil = {.on_pass = StencilOp::increment};
  }
  probe.attachment(probe.depth()).resolve = Resolve::in_pass;
  probe.attachment(probe.depth()).depth_resolve = t[kDepthMode];
  t.verify(probe.plan());
}

// A pass with no draws still resolves, both what it cleared and what it loaded.
CASE(Msaa, empty_pass_resolves, every_path() * kMsaa) {
  Probe probe = edges({.samples = t[kMsaa]});
  probe.add_pass().ops[0] = {.load = Load::clear, .clear = {0.25, 0.5, 0.75, 1}};
  probe.add_step({});
  probe.attachment(0).resolve = probe.attachment(1).resolve = Resolve::in_pass;
  t.verify(probe.plan());
}

// The images have one sample, and the samples exist only on chip. A load fills them all.
CASE(Msaa, render_to_single_sampled, on({Path::subpass, Path::dynamic}) * kMsaa) {
  Probe probe = edges({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  probe.attachment(0).resolve = probe.attachment(1).resolve = Resolve::in_pass;
  probe.pass().ops[1].load = Load::load;
  probe.pass().ops[probe.depth()].store = Store::dont_care;
  Plan plan = probe.plan();
  plan.render_to_single_sampled = true;
  t.verify(plan);
}

// A subpass with one sample reads the resolved light in the same pass, as a tone mapper does.
CASE(Msaa, post_process_subpass, on({Path::subpass, Path::raster_order}) * kMsaa) {
  Probe probe = edges({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  probe.add_reading_step();
  probe.attachment(0).resolve = Resolve::in_pass;
  Plan plan = probe.plan();
  plan.posts = {{PostKind::subpass, 0}};
  t.verify(plan);
}

// Control: averaging the G-buffer itself gives classes that no sample has.
CASE(Msaa, control_averaged_classes, every_path() * kFourSamples) {
  Plan plan = t.plan({.scene = scenes::class_edges(), .samples = t[kMsaa], .decoded_field = 1});
  plan.attachments[0].format = Format::R16G16B16A16_SFLOAT;
  plan.attachments[1].resolve = Resolve::in_pass;
  const Judged got = t.verify(plan);
  std::vector<Lane> classes = lanes_in(lanes_of(plan, Stage::geometry), 1);
  classes.resize(1);
  t.expect_damage(
      compare({classes, "after an averaging resolve"},
              reference::any_one_sample(got.last().images[1]), {&got.last().resolved[1], 1}),
      "an averaging resolve", "class");
}

}  // namespace
}  // namespace tileproof
