// Materials' textures and shadow maps, as a G-buffer pass and its lighting sample them.
#include "axes.h"

namespace tileproof {
namespace {

constexpr Size kTexturedSize{64, 32};

struct Filters {
  Filter within;
  Filter between;
};
const Axis<Filters> kFilters{"filtering",
                             {{"nearest", {Filter::nearest, Filter::nearest}},
                              {"bilinear", {Filter::linear, Filter::nearest}},
                              {"trilinear", {Filter::linear, Filter::linear}}}};
const Axis<Filter> kShadowFilter{"filtering",
                                 {{"nearest", Filter::nearest}, {"bilinear", Filter::linear}}};
const Axis<Format> kMaterialFormat{
    "format", {{"rgba8", Format::R8G8B8A8_UNORM}, {"srgb", Format::R8G8B8A8_SRGB}}};
const Axis<Format> kShadowFormat = kDepthFormat.where([](Format format) {
  return format == Format::D16_UNORM || format == Format::D24_UNORM_S8_UINT ||
         format == Format::D32_SFLOAT;
});

int add_material(Probe& probe, Format format) {
  return probe.add_image({.name = "material", .format = format, .size = {32, 32}, .levels = 6});
}

// One of eight tiles, over which a pixel spans so many texels of the first level.
Shared<Mesh> tile(int number, double texels, int layer = 4) {
  const double span = texels * 16 / 32;
  return FlatMesh(kTexturedSize)
      .textured_quad({number % 4 * 16, number / 4 * 16, 16, 16}, Probe::depth_of(layer),
                     {-0.26, 0.11}, {span - 0.26, span + 0.11});
}

const Axis<Ways> kMaterialWay = ways_named(
    {"pushed", "uniform", "dynamic_offset", "storage", "push_descriptor", "push_template"});

// One pipeline draws several materials, and comes back to the first. Only what changes is bound.
CASE(Engine, materials, on({Path::subpass}) * kMaterialWay, quick({"dynamic_offset"})) {
  Probe probe({.size = kTexturedSize});
  const int atlas = add_material(probe, Format::R8G8B8A8_UNORM);
  const int other = probe.add_image({"other material", Format::R8G8B8A8_UNORM, {11, 7}});
  const int coarse = probe.add_view(atlas, 2, 0);
  std::vector<Command> draws;
  for (const Texture& texture :
       {Texture{atlas}, {other}, {coarse}, {atlas}, {atlas, Filter::linear}, {other}}) {
    draws.emplace_back(Probe::textured(tile(static_cast<int>(draws.size()), 1.6), texture));
  }
  probe.add_step(draws);
  Frame frame = probe.frame();
  frame.recording.ways = t[kMaterialWay];
  frame.recording.ways.binds = way::Binds::bound_once;
  for (const way::Sets sets : every<way::Sets>()) t.verify(frame).recording.ways.sets = sets;
  t.verify(frame).recording.ways.uploads = way::Uploads::copied;
}

// The level comes from derivatives, with and without a bias, or is given. The texture repeats, or
// is clamped, or has a border, or begins at a later level.
CASE(Engine, mipmapped, both_kinds_of_pass() * kFilters * kMaterialFormat, quick({"rgba8"}),
     about("mipmapped_texture")) {
  Probe probe({.size = kTexturedSize});
  const int material = add_material(probe, t[kMaterialFormat]);
  const Texture repeated{material, t[kFilters].within, TextureKind::mipmapped, t[kFilters].between,
                         true};
  Texture clamped = repeated;
  clamped.repeats = false;
  Texture bordered = clamped;
  bordered.has_border = true;
  Texture coarser = repeated;
  coarser.view = probe.add_view(material, 2, 0);
  // Derivatives choose the same level from any base, so this one has none.
  Draw from_base = Probe::textured(tile(7, 6.4), coarser, 0, true);
  from_base.scissor = Rect{48, 24, 16, 8};
  probe.add_step({Probe::textured(tile(0, 0.4), repeated), Probe::textured(tile(1, 1.6), bordered),
                  Probe::textured(tile(2, 3.2), clamped),
                  Probe::textured(tile(3, 0.8), repeated, 2),
                  Probe::textured(tile(4, 6.4), repeated, -1),
                  Probe::textured(tile(5, 1), repeated, 1.25, true),
                  Probe::textured(tile(6, 1), repeated, 9, true),
                  Probe::textured(tile(7, 6.4), coarser), from_base});
  probe.add_checkpoint();
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 12, 64, 8});
  t.verify(probe);
}

// Texture coordinates are interpolated with perspective, also on a floor that is clipped.
CASE(Engine, textured_floor, both_kinds_of_pass() * kOneOrFourSamples, quick({"1x"}),
     about("mipmapped_texture")) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM},
               .samples = t[kOneOrFourSamples],
               .size = kTexturedSize});
  const int material = probe.add_image({"material", Format::R8G8B8A8_UNORM, {4, 4}});
  Mesh floor{.transform = Camera{kTexturedSize, 2.0 / 64, 1, 12}.projection()};
  add_panel(floor, {0, -0.2, -2}, {2, 0, 0}, {0, 1.1, -2.5}, 0);
  for (auto& [at, normal, number] : floor.vertices) normal = {at[0] / 2, at[2] / 2, 0};
  probe.add_step({Probe::textured(floor, {.view = material, .repeats = true})});
  t.verify(probe);
}

// Foliage: a texel's alpha decides whether colour, depth and stencil are written.
CASE(Engine, alpha_test, every_path() * kOneOrFourSamples, quick(), about("discard")) {
  Probe probe(
      {.depth = t.depth_stencil_format(), .samples = t[kOneOrFourSamples], .size = kTexturedSize});
  const Texture leaves{.view = add_material(probe, Format::R8G8B8A8_UNORM),
                       .kind = TextureKind::mipmapped,
                       .repeats = true};
  std::vector<Command> draws{probe.paint(probe.triangle(0, 5), kOpaque)};
  for (const int number : {0, 1, 6, 7}) {
    Draw draw = Probe::textured(tile(number, number % 2 ? 0.5 : 1.6, 2), leaves, 0, false,
                                Effect::alpha_test);
    draw.depth = kOpaque;
    draw.stencil = {Compare::always, 7, StencilOp::replace};
    draws.emplace_back(draw);
  }
  draws.emplace_back(probe.paint(probe.quad({8, 8, 48, 16}, 3), kOpaque));
  probe.add_step(draws);
  probe.add_checkpoint();
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 24, 32});
  t.verify(probe);
}

// A pass with only depth draws biased casters to one layer, and lighting compares with that.
CASE(Engine, shadow_map, every_path() * kShadowFilter * kShadowFormat, quick({"d16"}),
     about("shadow_compare")) {
  constexpr Size kMapSize{16, 16};
  Probe probe({.depth = Format::D16_UNORM, .size = kTexturedSize});
  const int cascades = probe.add_image(
      {.name = "shadows", .format = t[kShadowFormat], .size = kMapSize, .layers = 2});
  const int map = probe.add_view(cascades, 0, 1);
  probe.add_step({probe.paint(probe.shared_edges(), kOpaque)});
  Step& lighting = probe.add_reading_step({"shadowed"});
  Draw sun = *lighting.draws()[0];
  lighting.commands.clear();
  for (const Compare test : {Compare::less_or_equal, Compare::greater}) {
    sun.mesh = probe.quad({test == Compare::greater ? 32 : 0, 0, 32, 32});
    sun.textures = {{.view = map, .filter = t[kShadowFilter], .repeats = true, .compare = test}};
    sun.constants = {{"to_map", {1.0 / 32, 1.0 / 32, 1.0 / 64, 1.0 / 64}},
                     {"receiver", {0.001, 0.02, 0.2}}};
    lighting.commands.emplace_back(sun);
  }
  const Shared<Mesh> casters =
      FlatMesh(kMapSize).quad({1, 2, 6, 13}, 0.5).triangle({8, 1}, {15, 3}, {10, 15}, 0.3);
  const Pass shadows{{{map, Load::clear, Store::store, {1}}},
                     {{.name = "shadows",
                       .has_depth = true,
                       .commands = {probe.paint(casters, {Compare::less, true, 2, 4})}}}};
  Frame frame = probe.frame();
  frame.plan.operations.insert(frame.plan.operations.begin(), shadows);
  finish_probe_draws(frame.plan);
  t.verify(frame);
  // The map now covers a part of the view, and what lies beyond it is lit.
  for (Draw* draw : frame.plan.passes().back()->steps.back().draws()) {
    draw->textures[0].repeats = false;
    draw->textures[0].has_border = true;
    draw->constants["to_map"] = {1.0 / 48, 1.0 / 24, -0.1, -0.15};
  }
  t.verify(frame).recording.ways = ways_of({"by_render_pass", "least_usage", "read_only"});
}

}  // namespace
}  // namespace tileproof
