// The core checks on frames as engines ship them: a phone's screen, and hundreds of draws.

#include "axes.h"
#include "highlight.h"
#include "judge/case.h"
#include "judge/goldens.h"
#include "judge/pictures.h"
#include "phone.h"
#include "scenes.h"

namespace tileproof {
namespace {

Frame& verify_on_screen(Trial& t, DeferredFrame frame, Repetition screen = phone::landscape()) {
  frame.repetition = screen;
  Frame& verified = t.verify(frame);
  phone::vary_state(verified.plan);
  return verified;
}

// Each class and mask comes back as it was packed, in every tile.
CASE(RoundTrip, phone_sized, every_path()) {
  const DeferredFrame frame{.scene = phone::every_packed_byte(),
                            .decoded_field = index_of(t.layout(), Role::class_id)};
  verify_on_screen(t, frame).plan.image_of(kLighting).format = Format::R16G16B16A16_SFLOAT;
}

// 80,000 triangles in perspective give the reference's picture, and that of the path without fetch.
LAYOUT_CASE(Parity, phone_sized, every_path(), Slow{}) {
  verify_on_screen(t, {.scene = phone::gallery()})
      .expect(MatchesGolden{})
      .expect(SamePicture{"the picture differs from the sampled path's", Path::sampled});
}

// A highlight bands no more far from the origin, or across a seam, than a legal encoder would.
CASE(Banding, phone_sized, every_path()) {
  constexpr double kMetalRoughness = 51 / 255.0;
  static const Scene scene = phone::highlight(kMetalRoughness);
  static const Shared<Picture> golden = [&] {
    const Layout unquantised = highlight::with_float_normals(t.layout());
    return display(ideal_light(lower({&unquantised, scene}).plan, kLighting));
  }();
  verify_on_screen(t, {.scene = scene})
      .expect(BandsWithin{{kMetalRoughness}, golden, t.layout().field_with(Role::normal)->name});
}

// Decals of each kind lie on one another, and keep the packed byte.
LAYOUT_CASE(Decal, phone_sized, only_if(!decal_methods_of(layout).options.empty(), every_path()),
            about("decals"), Slow{}) {
  verify_on_screen(
      t, {.scene = phone::layers(),
          .decals = scenes::stacked_decals(phone::kCell, decal_methods_of(t.layout()).values())});
}

// The driver's word on merging holds at this size, and merging does not change the picture.
LAYOUT_CASE(Merge, phone_sized, on({Path::subpass, Path::raster_order}), about("merge_feedback"),
            Slow{}) {
  const Recording unmerged{.disallow_merging = true};
  verify_on_screen(t, {.scene = phone::layers(), .transient = true})
      .expect(MergesAsTold{})
      .expect(SamePicture{"merging changed the picture", {}, unmerged});
}

// A stencil-masked G-buffer that never leaves the chip, in memory that nothing has committed.
LAYOUT_CASE(LoadStore, phone_sized_transient, every_path(), about("transient"), Slow{}) {
  DeferredFrame frame{.scene = phone::layers(),
                      .transient = true,
                      .depth_format = t.depth_stencil_format(),
                      .stencil_masked = true};
  frame.scene.objects[6].effect = Effect::depth_output;
  verify_on_screen(t, frame, phone::portrait()).plan.leave_uncommitted();
}

// Each sample is lit by its own class, and only the resolved light leaves the chip.
LAYOUT_CASE(Msaa, phone_sized, only_if(std::ranges::count(layout.samples, 4), every_path()),
            about("msaa"), Slow{}) {
  verify_on_screen(
      t, {.scene = phone::layers(), .samples = 4, .resolve = ResolveBy::in_pass, .transient = true},
      phone::small_screen());
}

// Wide enough to fill several of the largest bins.
Probe busy_probe(const Trial& t, int samples = 1) {
  const std::vector formats(samples == 1 ? 3 : 1, Format::R8G8B8A8_UNORM);
  return Probe({formats, t.depth_stencil_format(), samples, phone::kCell});
}

// Nine draws, each with other state than the one before.
std::vector<Command> busy_draws(Probe& probe, uint32_t first_triangle) {
  constexpr std::array kLayers{3, 5, 2, 6, 4, 1, 7, 0, 5};
  std::vector<Command> draws;
  for (uint32_t i = 0; i < kLayers.size(); ++i) {
    const Shared<Mesh> mesh =
        i == 7 ? probe.quad({5 + 9 * static_cast<int>(first_triangle % 4), 50, 31, 23}, 0)
               : probe.triangle(first_triangle + i, kLayers[i]);
    Draw draw = probe.paint(mesh, i % 3 == 2 ? kDepthTestOnly : kOpaque);
    if (i % 3 == 1) draw.stencil = {Compare::always, 0, StencilOp::increment, StencilOp::invert};
    if (i % 3 == 2) draw.targets = std::vector<Target>(3, {.mask = 0b0101, .op = BlendOp::max});
    draws.emplace_back(draw);
  }
  return draws;
}

void repeat_on(Trial& t, const Probe& probe, const Repetition& screen) {
  t.verify(probe).plan.repetition = screen;
}

// Every bin is loaded, cleared and stored in two passes, also the bins that no draw touches.
CASE(LoadStore, phone_sized, every_path(), quick()) {
  Probe probe = busy_probe(t);
  probe.attachment(0).load = Load::load;
  probe.add_step(busy_draws(probe, 0));
  probe.add_pass().attachments[2] = {2, Load::clear, Store::store, {1, 0, 3 / 7.0, 1}};
  std::vector<Command> commands = busy_draws(probe, 11);
  commands.insert(commands.begin() + 5, {ClearRect{1, {7, 9, 50, 31}, {0, 1, 1, 0}},
                                         ClearRect{probe.depth(), {30, 20, 41, 44}, {1}}});
  probe.add_step(commands);
  Repetition screen = phone::landscape();
  screen.drawn = {0, 0, 17, 14};
  repeat_on(t, probe, screen);
  screen.drawn = {5, 7, 24, 7};
  repeat_on(t, probe, screen);
}

// The render area cuts through bins on all four sides, and nothing outside it changes.
CASE(Tile, phone_sized_area, every_path() * kOneOrFourSamples, about("render_area")) {
  const bool is_multisampled = t[kOneOrFourSamples] > 1;
  Probe probe = busy_probe(t, t[kOneOrFourSamples]);
  if (!is_multisampled) probe.attachment(1).load = Load::load;
  probe.add_step(busy_draws(probe, 22));
  is_multisampled ? void(probe.resolve(0, ResolveBy::in_pass)) : void(probe.add_reading_step());
  Repetition screen = is_multisampled ? phone::small_screen() : phone::landscape();
  screen.area = {37, 21, screen.over.width - 37 - 53, screen.over.height - 21 - 45};
  repeat_on(t, probe, screen);
}

enum class DepthOrder { front_to_back, reversed, direction_change };
const Axis<DepthOrder> kDepthOrder{"depth_order",
                                   {{"front_to_back", DepthOrder::front_to_back},
                                    {"reversed", DepthOrder::reversed},
                                    {"direction_change", DepthOrder::direction_change}}};

// A tiler culls whole blocks by a coarse copy of depth, which it has to keep true or give up.
CASE(Visibility, phone_sized, every_path() * kDepthOrder, quick({"direction_change"})) {
  using enum Compare;
  const bool is_reversed = t[kDepthOrder] == DepthOrder::reversed;
  const auto tests =
      is_reversed ? std::array{greater, greater_or_equal} : std::array{less, less_or_equal};
  Probe probe = busy_probe(t);
  probe.attachment(probe.depth()).clear = {is_reversed ? 0.0 : 1.0};
  std::vector<Command> draws;
  const auto add_layers = [&](std::initializer_list<int> layers) {
    for (const int layer : layers) {
      const Shared<Mesh> mesh = probe.triangle(draws.size(), is_reversed ? 7 - layer : layer);
      draws.emplace_back(probe.paint(mesh, {tests[draws.size() % 2], true}));
    }
  };
  // Near occluders come first, and hide whole blocks of what follows.
  add_layers({1, 2, 3, 5});
  if (t[kDepthOrder] == DepthOrder::direction_change) {
    // It pushes depth back, so what was hidden shows again.
    draws.emplace_back(probe.paint(probe.quad({4, 6, 51, 47}, 7), {greater, true}));
    draws.emplace_back(probe.paint(probe.triangle(20, 6), {greater, false}));
  }
  add_layers({4, 6, 0, 7});
  draws.emplace_back(probe.paint(probe.quad({1, 1, 81, 77}, is_reversed ? 3 : 4), {tests[0]}));
  probe.add_step(draws);
  repeat_on(t, probe, phone::landscape());
}

// Each is near, and must not hide all that lies behind it.
std::vector<Command> false_occluder(Probe& probe, int kind, Rect area) {
  const Shared<Mesh> near = probe.quad(area, 0);
  Draw draw = probe.paint(near, kOpaque);
  switch (kind) {
    case 0: return {probe.paint(near, kOpaque, Effect::discard)};
    case 1: return {probe.paint(near, kOpaque, Effect::early_discard)};
    case 2: return {probe.paint(near, kOpaque, Effect::depth_output)};
    case 3: return {probe.paint(near, kDepthTestOnly, Effect::discard)};
    case 4: return {probe.fold(near, kOpaque)};
    case 5: return {draw, ClearRect{probe.depth(), area, {1}}};
    case 6: return {draw, probe.paint(probe.quad(area, 7), {Compare::always, true})};
    case 7: draw.stencil = {Compare::equal, 0xee}; break;
    default: draw.targets = std::vector<Target>(3, {.mask = 0b0111, .op = BlendOp::max});
  }
  return {draw};
}

// A tiler may know all occluders before it shades, so they come between the draws that they must
// not hide. Each has a pass of its own, since any may end the culling for the rest of its pass.
CASE(Visibility, phone_sized_occluders, every_path()) {
  Probe probe = busy_probe(t);
  probe.add_step(busy_draws(probe, 33));
  for (int kind = 0; kind < 9; ++kind) {
    probe.add_pass().attachments[probe.depth()] = {probe.depth(), Load::clear, Store::store, {1}};
    const Rect area{1 + kind % 3 * 27, 1 + kind / 3 * 26, 26, 25};
    std::vector<Command> commands = false_occluder(probe, kind, area);
    Draw before = probe.paint(probe.quad(area, 6), kOpaque);
    before.stencil = {.on_pass = StencilOp::increment};
    commands.insert(commands.begin(), before);
    commands.emplace_back(probe.paint(probe.quad({area.x, area.y, 26, 13}, 4), kOpaque));
    probe.add_step(commands);
  }
  repeat_on(t, probe, phone::landscape());
}

}  // namespace
}  // namespace tileproof
