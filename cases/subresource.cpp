// Mip levels, array layers and cube faces, of which all the others must stay as they were.
#include <bit>

#include "axes.h"

namespace tileproof {
namespace {

struct Place {
  int level = 0;
  int layer = 0;
  bool is_face = false;
};
const Axis<Place> kPlace{
    "place",
    {{"level", {2, 0}}, {"layer", {0, 2}}, {"level_and_layer", {1, 1}}, {"face", {1, 4, true}}}};
const Axis<Place> kLayerOrLevel = kPlace.where([](Place place) { return !place.is_face; });
const Axis<ResolveBy> kResolvedBy{
    "resolve", {{"in_pass", ResolveBy::in_pass}, {"command", ResolveBy::command}}};
const Axis<Size> kChainSize{"size", {{"32x32", {32, 32}}, {"45x22", {45, 22}}}};
const Axis<Format> kChainFormat{"format",
                                {{"rgba8", Format::R8G8B8A8_UNORM},
                                 {"srgb", Format::R8G8B8A8_SRGB},
                                 {"rgba16f", Format::R16G16B16A16_SFLOAT}}};
constexpr Size kFaceSize{20, 20};

// Makes a view's image larger around it. The odd size above makes each level's round down.
void move_to(Plan& plan, int view, Place place) {
  const int index = plan.views[view].image;
  ImageSpec& image = plan.images[index];
  const int odd = place.level > 0 ? 1 : 0;
  image.size = {(image.size.width << place.level) + odd, (image.size.height << place.level) + odd};
  image.levels = image.samples > 1 ? 1 : place.level + 2;
  image.layers = place.is_face ? 6 : place.layer > 0 ? place.layer + 2 : 1;
  image.is_cube = place.is_face;
  for (View& each : plan.views) {
    if (each.image != index) continue;
    each.level = place.level;
    each.layer = place.layer;
  }
}

Probe painted(const Probe::Setup& setup) {
  Probe probe(setup);
  std::vector<Command> draws;
  for (const int layer : {5, 2}) {
    Draw draw = probe.paint(probe.triangle(layer, layer), setup.depth ? kOpaque : DepthState{});
    if (probe.stencil() != kUnused) draw.stencil = {.on_pass = StencilOp::increment};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  return probe;
}

// The whole G-buffer lies there, and is cleared, loaded, drawn to and read there.
CASE(Subresource, attachments, every_path() * kPlace, quick({"level_and_layer"})) {
  Probe probe = painted({.depth = t.depth_stencil_format(), .size = kFaceSize});
  probe.attachment(1).load = Load::load;
  probe.add_step({ClearRect{1, {2, 3, 9, 5}, {1, 0, 0, 1}},
                  ClearRect{probe.depth(), {9, 9, 8, 8}, {Probe::depth_of(0)}},
                  probe.fold(probe.triangle(3, 3), kDepthTestOnly)});
  probe.add_reading_step({"gather"}, true).draws()[0]->mesh = probe.quad({0, 0, 12, 20});
  Frame frame = probe.frame();
  for (const int view : {0, 1, probe.depth()}) move_to(frame.plan, view, t[kPlace]);
  t.verify(frame);
  t.verify(frame).recording.ways = ways_of({"by_render_pass", "least_usage"});
}

// Each attachment lies at another place, and two of them in one image.
CASE(Subresource, mixed_attachments, every_path()) {
  Probe probe = painted({.formats = {3, Format::R8G8B8A8_UNORM}, .depth = Format::D16_UNORM});
  probe.add_reading_step();
  Plan& plan = t.verify(probe).plan;
  move_to(plan, 0, {1, 0});
  move_to(plan, 1, {0, 1});
  move_to(plan, probe.depth(), {2, 2});
  plan.views[2].image = plan.views[1].image;
  plan.views[2].layer = 2;
}

// From a layer of a multisampled image.
Frame resolved_to(Place place, ResolveBy by, bool of_depth) {
  Probe probe = painted({.depth = Format::D16_UNORM, .samples = 4, .size = kFaceSize});
  const int source = of_depth ? probe.depth() : 1;
  const int target = probe.resolve(source, by);
  Frame frame = probe.frame();
  move_to(frame.plan, source, {0, place.level % 2});
  move_to(frame.plan, target, place);
  return frame;
}

CASE(Subresource, resolve, every_path() * kPlace * kResolvedBy, quick({"level_and_layer"}),
     about("msaa")) {
  t.verify(resolved_to(t[kPlace], t[kResolvedBy], false));
}

CASE(Subresource, depth_resolve, both_kinds_of_pass() * kPlace, about("depth_resolve")) {
  t.verify(resolved_to(t[kPlace], ResolveBy::in_pass, true));
}

// Two views of a split screen are resolved to other places in a larger image.
CASE(Subresource, resolve_regions, both_kinds_of_pass(), quick(), about("msaa")) {
  Frame frame = painted({.samples = 4}).frame();
  Plan& plan = frame.plan;
  const int screen = plan.add_image({"screen", plan.format_of(1), {50, 40}});
  plan.operations.insert(
      plan.operations.end(),
      {Resolve{{"left resolve", 1, screen}, Region{{1, 9, 17, 15}, {20, 3, 17, 15}}},
       Resolve{{"right resolve", 1, screen}, Region{{21, 2, 23, 19}, {0, 21, 23, 19}}}});
  t.verify(frame);
  frame.recording.ways = ways_of({"commands2", "sync2"});
  t.verify_if_supported(frame, {});
}

// Several layers at once, each from one place to another.
CASE(Subresource, resolve_layers, on({Path::subpass}), about("msaa")) {
  Probe probe = painted({.samples = 4});
  const int target = probe.resolve(1, ResolveBy::command);
  Plan& plan = t.verify(probe).plan;
  plan.image_of(1).layers = 3;
  plan.views[1].layer = 2;
  move_to(plan, target, {1, 1});
  auto& resolve = std::get<Resolve>(plan.operations.back());
  resolve.from = plan.add_view(1, 0, 1);
  resolve.layers = 2;
}

// What a pass drew is copied and blitted whole, in part, and two layers at once.
CASE(Subresource, transfers, both_kinds_of_pass() * kLayerOrLevel, quick({"level_and_layer"})) {
  Frame frame = painted({.size = kFaceSize}).frame();
  Plan& plan = frame.plan;
  move_to(plan, 1, t[kLayerOrLevel]);
  const int layers = t[kLayerOrLevel].layer > 0 ? 2 : 1;
  const auto target = [&](const char* name, int side, Place place) {
    const int view = plan.add_image({name, plan.format_of(1), {side, side}});
    move_to(plan, view, place);
    return ViewTransfer{name + std::string(" transfer"), 1, view, layers};
  };
  plan.operations.insert(
      plan.operations.end(),
      {Copy{target("copied", 20, {1, 1})},
       Copy{target("patched", 24, {0, 1}), Region{{3, 5, 11, 9}, {12, 2, 11, 9}}},
       Blit{target("enlarged", 40, {1, 2}), true},
       Blit{target("inset", 32, {0, 1}), false, Filter::nearest,
            Region{{5, 2, 9, 7}, {3, 8, 27, 14}}},
       Blit{target("shrunk", 13, {1, 1}), false, Filter::linear}});
  t.verify(frame);
  frame.recording.ways = ways_of({"commands2", "sync2"});
  t.verify_if_supported(frame, {});
}

// One layer or level goes to a plain image, and one to another place in an image like its own.
CASE(Subresource, single_transfers, on({Path::subpass}) * kLayerOrLevel, quick({"layer"})) {
  Frame frame = painted({.size = kFaceSize}).frame();
  Plan& plan = frame.plan;
  move_to(plan, 1, t[kLayerOrLevel]);
  const auto target = [&](const char* name, std::optional<Place> place) {
    const int view = plan.add_image({name, plan.format_of(1), kFaceSize});
    if (place) move_to(plan, view, *place);
    return ViewTransfer{name + std::string(" transfer"), 1, view};
  };
  plan.operations.insert(
      plan.operations.end(),
      {Copy{target("copied", {})}, Blit{target("blitted", {})},
       Copy{target("copied aside", Place{1, 3})}, Blit{target("blitted aside", Place{1, 3})}});
  t.verify(frame);
}

// Depth and stencil are copied one at a time, and a later pass tests the copy of depth.
Frame with_copied_aspects(Format format, int samples, Place place, bool to_one_image) {
  Probe probe = painted({.depth = format, .samples = samples, .size = kFaceSize});
  const int depth = probe.add_image({"kept depth", format, kFaceSize, samples});
  const int stencil =
      1 + (to_one_image ? depth : probe.add_image({"kept mask", format, kFaceSize, samples}));
  probe.add_pass().attachments = {{0}, {1}, {depth}, {depth + 1}};
  probe.add_step({probe.paint(probe.everywhere(4), kDepthTestOnly)});
  Frame frame = probe.frame();
  if (samples > 1) place.level = 0;
  move_to(frame.plan, depth, place);
  if (!to_one_image) move_to(frame.plan, stencil, place);
  frame.plan.operations.insert(frame.plan.operations.begin() + 1,
                               {Copy{{"copy of depth", probe.depth(), depth}},
                                Copy{{"copy of stencil", probe.stencil(), stencil}}});
  return frame;
}

CASE(Subresource, depth_copy, both_kinds_of_pass() * kLayerOrLevel * kOneOrFourSamples,
     quick({"layer_1x"}), about("depth_copy")) {
  t.verify(
      with_copied_aspects(t.depth_stencil_format(), t[kOneOrFourSamples], t[kLayerOrLevel], true));
}

// The aspect that is not copied stays.
CASE(Subresource, one_aspect_copy, on({Path::subpass}) * kOneOrFourSamples, about("depth_copy")) {
  t.verify(with_copied_aspects(t.depth_stencil_format(), t[kOneOrFourSamples], {1, 1}, false));
}

// A picture is drawn to the first level of each layer of an image with all its levels.
Frame with_levels(Format format, Size size, int layers) {
  Frame frame = painted({.formats = {format}, .size = size}).frame();
  frame.plan.images[0].levels = std::bit_width(static_cast<unsigned>(size.width));
  frame.plan.images[0].layers = layers;
  return frame;
}

// Each level is blitted from the one before, down to one texel.
CASE(Subresource, mip_chain, both_kinds_of_pass() * kChainSize * kChainFormat,
     quick({"45x22_rgba8"}), about("mip_levels")) {
  for (const int layers : {1, 2}) {
    Frame frame = with_levels(t[kChainFormat], t[kChainSize], layers);
    Plan& plan = frame.plan;
    for (int level = 1, from = 0; level < plan.images[0].levels; ++level) {
      const int to = plan.add_view(0, level, 0);
      plan.operations.emplace_back(
          Blit{{text("blit to level {}", level), from, to, layers}, false, Filter::linear});
      from = to;
    }
    t.verify(frame).recording.ways = ways_of({layers == 1 ? "broad" : "narrow"});
  }
}

// As bloom does: each level is drawn from the one before, in the same image.
CASE(Subresource, drawn_chain, both_kinds_of_pass() * kChainSize, quick({"32x32"}),
     about("mip_levels")) {
  Frame frame = with_levels(Format::R16G16B16A16_SFLOAT, t[kChainSize], 1);
  Plan& plan = frame.plan;
  for (int level = 1, from = 0; level < plan.images[0].levels; ++level) {
    const int to = plan.add_view(0, level, 0);
    const Size size = plan.size_of(to);
    const Draw draw = Probe::textured(
        FlatMesh(size).textured_quad(whole(size), 0.5, {0, 0}, {1, 1}), {from, Filter::linear});
    plan.operations.emplace_back(
        Pass{{{to, Load::dont_care}},
             {{.name = text("level {}", level), .outputs = {to}, .commands = {draw}}}});
    from = to;
  }
  finish_probe_draws(plan);
  t.verify(frame);
  t.verify(frame).recording.ways = ways_of({"by_render_pass", "least_usage"});
}

// Six passes draw the faces with one depth buffer. They are then sampled as a cube and an array.
CASE(Subresource, cube, both_kinds_of_pass(), quick(), about("cube")) {
  constexpr Size kSide{8, 8};
  Probe faces({.formats = {Format::R8G8B8A8_UNORM}, .depth = Format::D16_UNORM, .size = kSide});
  const std::vector<Attachment> cleared = faces.pass().attachments;
  for (int face = 0; face < 6; ++face) {
    const int view = face == 0 ? 0 : faces.add_view(0, 0, face);
    (face == 0 ? faces.pass() : faces.add_pass()).attachments = cleared;
    faces.attachment(0).view = view;
    faces.add_step({faces.paint(faces.quad({0, 0, 7, 8}), kOpaque)}).outputs = {view};
  }
  constexpr Size kSeen{64, 32};
  FlatMesh around(kSeen);
  FlatMesh layers(kSeen);
  for (int face = 0; face < 6; ++face) {
    std::array<Vec3, 4> towards{};
    for (int corner = 0; corner < 4; ++corner) {
      towards[corner][face / 2] = face % 2 ? -1 : 1;
      towards[corner][(face / 2 + 1) % 3] = corner % 2 ? 1 : -1;
      towards[corner][(face / 2 + 2) % 3] = corner / 2 ? 1 : -1;
    }
    around.curved_quad({face * 8, 0, 8, 8}, 0.5, 0, towards);
    layers.textured_quad({face * 8, 16, 8, 8}, 0.5, {0, 0}, {1, 1}, face);
  }
  const int seen = faces.add_image({"seen", Format::R8G8B8A8_UNORM, kSeen});
  faces.add_pass().attachments = {{seen}};
  faces.pass().steps = {
      {.name = "sampling",
       .outputs = {seen},
       .commands = {Probe::textured(around, {.view = 0, .kind = TextureKind::cube}),
                    Probe::textured(
                        layers, {.view = faces.add_view(0, 0, 1), .kind = TextureKind::array})}}};
  ImageSpec& image = t.verify(faces).plan.images[0];
  image.layers = 6;
  image.is_cube = true;
}

}  // namespace
}  // namespace tileproof
