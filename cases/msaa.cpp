// A multisampled G-buffer: fetched and lit sample by sample, and resolved only after lighting.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<ResolveBy> kResolve{"resolve",
                               {{"in_pass", ResolveBy::in_pass}, {"command", ResolveBy::command}}};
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
LAYOUT_CASE(Msaa, lighting, every_path() * samples_of(layout) * kResolve, quick({"4x_in_pass"}),
            about("msaa")) {
  t.verify({.scene = scenes::class_edges(), .samples = t[kMsaa], .resolve = t[kResolve]});
}

// Only the resolved light leaves the chip.
LAYOUT_CASE(Msaa, transient, every_path() * samples_of(layout), quick_on_every_path({"4x"}),
            about("msaa")) {
  t.verify({.scene = scenes::class_edges(),
            .samples = t[kMsaa],
            .resolve = ResolveBy::in_pass,
            .transient = true});
}

// A decal keeps the byte of each sample under it.
LAYOUT_CASE(Msaa, decals, every_path() * samples_of(layout) * decal_methods_of(layout),
            quick({"4x_write_mask"}), about("msaa")) {
  const Scene scene = scenes::class_edges();
  t.verify({.scene = scene,
            .decals = scenes::stacked_decals(scene.size, {t[kDecalMethod]}),
            .samples = t[kMsaa]});
}

// Foliage: an alpha of 0 covers no sample and 1 covers all, whether or not that alpha is stored.
CASE(Msaa, alpha_to_coverage, every_path() * kMsaa, quick({"4x"}), about("alpha_to_coverage")) {
  constexpr double kAlphaIsZeroOrOne = 8;
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  std::vector<Command> draws;
  for (const uint8_t mask : {15, 7}) {
    Draw draw = probe.paint(probe.triangle(mask, mask / 3), kOpaque);
    draw.alpha_to_coverage = true;
    draw.constants["narrow_channels"] = {kAlphaIsZeroOrOne};
    draw.targets = {{mask}, {mask}};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe);
}

// A centroid varying is taken inside its triangle, so no edge pixel gets an extrapolated value.
CASE(Msaa, centroid, every_path() * kMsaa, quick({"4x"}), about("centroid")) {
  // A power of two, in which these vertices need no snapping.
  Probe probe({.samples = t[kMsaa], .size = {64, 16}});
  FlatMesh row(probe.size());
  for (int i = 0; i < 5; ++i) {
    const double x = 12.25 * i;
    row.triangle({x + 1, 2.0 + i}, {x + 11.5, 5.0 - i}, {x + 3 + i, 14.25}, 0.5);
  }
  Mesh mesh = row.mesh();
  for (size_t i = 0; i < mesh.vertices.size(); ++i) mesh.vertices[i].normal[i % 3] = 1;
  probe.add_step({probe.paint(mesh, {}, Effect::centroid)});
  t.verify(probe);
}

// One attachment is resolved in the pass and its twin by vkCmdResolveImage; both average.
CASE(Msaa, resolve,
     every_path() * kMsaa *
         formats({Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB, Format::R16G16B16A16_SFLOAT}),
     quick({"4x_srgb"}), about("msaa")) {
  Probe probe = edges({.formats = {t[kFormat], t[kFormat]}, .samples = t[kMsaa]});
  probe.resolve(0, ResolveBy::command);
  probe.resolve(1, ResolveBy::in_pass);
  t.verify(probe);
}

// An integer resolve takes one sample whole, so it keeps a packed byte. Dynamic rendering asks for
// sample zero.
CASE(Msaa, integer_resolve, every_path() * kMsaa * kResolve, quick({"4x"}),
     about("integer_resolve")) {
  Probe probe = edges({.formats = {Format::R8G8B8A8_UINT}, .samples = t[kMsaa]});
  probe.resolve(0, t[kResolve]);
  t.verify(probe);
}

// Depth resolves in each mode, and stencil with it where the mode is the one that both must have.
CASE(Msaa, depth_resolve, every_path() * kMsaa * kDepthMode, quick({"4x"}),
     about("depth_resolve")) {
  const bool with_stencil = t[kDepthMode] == ResolveMode::sample_zero;
  Probe probe = edges({{Format::R8G8B8A8_UNORM},
                       with_stencil ? t.depth_stencil_format() : Format::D16_UNORM,
                       t[kMsaa]});
  for (Draw* draw : probe.pass().steps[0].draws()) {
    if (with_stencil) draw->stencil = {.on_pass = StencilOp::increment};
  }
  probe.resolve(probe.depth(), ResolveBy::in_pass, t[kDepthMode]);
  t.verify(probe);
}

// A pass with no draws still resolves, both what it cleared and what it loaded.
CASE(Msaa, empty_pass_resolves, every_path() * kMsaa, quick({"4x"}), about("empty_pass")) {
  Probe probe = edges({.samples = t[kMsaa]});
  probe.add_pass().attachments[0] = {.view = 0, .load = Load::clear, .clear = {0.25, 0.5, 0.75, 1}};
  probe.add_step({});
  for (const int view : {0, 1}) probe.resolve(view, ResolveBy::in_pass);
  t.verify(probe);
}

// Each subpass resolves what it has drawn so far, and a later one does not change that.
CASE(Msaa, resolve_in_each_subpass, every_path() * kFourSamples, quick(), about("msaa")) {
  Probe probe = edges({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  probe.resolve(0, ResolveBy::in_pass);
  probe.add_step({probe.paint(probe.triangle(3, 1), kOpaque)});
  probe.resolve(1, ResolveBy::in_pass);
  probe.add_reading_step();
  probe.resolve(0, ResolveBy::in_pass);
  t.verify(probe);
}

// The images have one sample, and the samples exist only on chip. A load fills them all.
CASE(Msaa, render_to_single_sampled, on({Path::subpass, Path::dynamic}) * kMsaa, quick({"4x"}),
     about("render_to_single_sampled")) {
  Probe probe = edges({.depth = Format::D16_UNORM});
  probe.pass().on_chip_samples = t[kMsaa];
  probe.attachment(1).load = Load::load;
  probe.attachment(probe.depth()).store = Store::dont_care;
  t.verify(probe).plan.image_of(1).poison = Poison::flat;
}

// A subpass with one sample reads the resolved light in the same pass, as a tone mapper does.
CASE(Msaa, post_process_subpass, on({Path::subpass, Path::raster_order}) * kMsaa, quick({"4x"}),
     about("subpass_after_resolve")) {
  Probe probe = edges({.depth = Format::D16_UNORM, .samples = t[kMsaa]});
  probe.add_reading_step();
  const int resolved = probe.resolve(0, ResolveBy::in_pass);
  add_step_after_resolve(t.verify(probe).plan, resolved);
}

// That subpass sees the resolve, though its samples are drawn to again and a copy then replaces it.
CASE(Msaa, resolve_read_and_replaced, on({Path::subpass}), about("subpass_after_resolve")) {
  Probe probe = edges({.depth = Format::D16_UNORM, .samples = 4});
  const int resolved = probe.resolve(0, ResolveBy::in_pass);
  probe.add_reading_step();
  const int other = probe.add_image({"other", Format::R8G8B8A8_UNORM, probe.size()});
  Plan& plan = t.verify(probe).plan;
  add_step_after_resolve(plan, resolved);
  plan.operations.emplace_back(Copy{{"replacing copy", other, resolved}});
}

// Control: averaging the G-buffer itself gives classes that no sample has.
CASE(Msaa, control_averaged_classes, every_path() * kFourSamples, about("msaa")) {
  Frame& frame = t.verify({.scene = scenes::class_edges(),
                           .samples = t[kMsaa],
                           .decoded_field = index_of(t.layout(), Role::class_id)});
  frame.plan.image_of(kLighting).format = Format::R16G16B16A16_SFLOAT;
  const int resolved = add_resolve(frame.plan, kPackedBytes, ResolveBy::in_pass);
  frame.expect_damage(ResolveKeeps{"class", resolved}, "an averaging resolve", "class");
}

}  // namespace
}  // namespace tileproof
