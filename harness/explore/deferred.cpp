// A packed G-buffer of one of the built-in layouts, with decals, lights and later work.

#include "deferred/bundle.h"
#include "deferred/deferred_frame.h"
#include "explore/genres.h"
#include "explore/meshes.h"
#include "explore/targets.h"
#include "plan/multiview.h"
#include "plan/path_traits.h"

namespace tileproof::explore {
namespace {

constexpr uint32_t kMaterialCount = 8;

const Layout& random_layout(Sketch& sketch) {
  Dice& dice = sketch.dice;
  if (!sketch.has(Feature::formats) || sketch.has(Feature::msaa)) return builtin_layout("compact");
  if (sketch.dares(30)) return builtin_layout(dice.pick({"normal16", "normal_snorm"}));
  return builtin_layout(dice.pick({"byte_r8", "byte_r8_uint", "byte_rgba8", "compact_srgb",
                                   "normal10", "normal12", "normal_fp16", "normal_xy"}));
}

// None is so smooth that half precision could not light it.
Material random_material(Dice& dice) {
  return {.albedo = {dice.between(0.1, 1), dice.between(0.1, 1), dice.between(0.1, 1)},
          .class_id = dice.next() % 8,
          .normal = {dice.between(-0.6, 0.6), dice.between(-0.6, 0.6), 1},
          .smoothness = dice.between(0.1, 0.6),
          .metallic = dice.between(0, 1),
          .translucency = dice.between(0, 1),
          .anisotropy = dice.between(0, 1),
          .occlusion = dice.between(0, 1)};
}

Scene random_scene(Sketch& sketch) {
  Dice& dice = sketch.dice;
  Scene scene{.size = random_size(sketch), .shadow = dice.pick({Shadow::bars, Shadow::sweep})};
  std::vector<Material> materials(kMaterialCount);
  for (Material& each : materials) each = random_material(dice);
  scene.materials = std::move(materials);
  if (sketch.has(Feature::perspective)) {
    const Camera camera{scene.size, 1.25 / scene.size.width};
    scene.objects.push_back({random_panels(dice, camera, 2, false)});
    scene.spread = camera.spread;
    scene.depth_to_distance = camera.depth_to_distance();
  }
  for (int count = dice.from(2, 3); count > 0; --count) {
    FlatMesh mesh(scene.size);
    add_random_triangle(dice, scene.size, mesh, 2 + count);
    const Effect effect = sketch.uses(Feature::discard, 50)        ? Effect::discard
                          : sketch.uses(Feature::depth_output, 50) ? Effect::depth_output
                                                                   : Effect::none;
    scene.objects.push_back({mesh, effect});
  }
  scene.lights.resize(dice.from(1, 2));
  for (Light& light : scene.lights)
    light = {{dice.between(-0.7, 0.7), dice.between(-0.7, 0.7), 0.62}, dice.between(0.5, 2)};
  if (scene.lights.size() > 1) scene.lights[1].area = dice.part_of(whole(scene.size));
  return scene;
}

std::vector<Decal> random_decals(Sketch& sketch, const Layout& layout, Size size) {
  Dice& dice = sketch.dice;
  std::vector<DecalMethod> methods;
  const bool can_blend = blendable_decal_channels(layout, true) != 0;
  if (can_blend && sketch.has(Feature::write_masks)) methods.push_back(DecalMethod::write_mask);
  if (can_blend && sketch.has(Feature::blending)) methods.push_back(DecalMethod::zero_one);
  if (can_blend && sketch.has(Feature::self_read)) methods.push_back(DecalMethod::fetch);
  std::vector<Decal> decals(methods.empty() ? 0 : dice.from(1, 2));
  for (Decal& decal : decals) {
    decal = {dice.part_of(whole(size)), random_material(dice), dice.from(2, 6) / 8.0,
             dice.pick(methods), dice.pick({0.03125, 0.3})};
  }
  return decals;
}

DeferredFrame random_deferred(Sketch& sketch) {
  Dice& dice = sketch.dice;
  const Layout& layout = random_layout(sketch);
  DeferredFrame frame{&layout, random_scene(sketch)};
  frame.decals = random_decals(sketch, layout, frame.scene.size);
  if (sketch.has(Feature::mediump)) {
    const Precision lesser = sketch.dares(50) ? Precision::float16 : Precision::mediump;
    if (std::ranges::count(layout.precisions, lesser)) frame.precision = lesser;
    if (dice.one_in(2)) frame.varyings = Precision::mediump;
  }
  frame.samples = random_samples(sketch);
  if (sketch.has(Feature::resolve_command)) frame.resolve = ResolveBy::command;
  if (sketch.has(Feature::resolve_in_pass)) frame.resolve = ResolveBy::in_pass;
  frame.transient = sketch.has(Feature::transient);
  frame.stencil_masked = sketch.has(Feature::stencil);
  frame.depth_format = random_depth_format(sketch, frame.stencil_masked);
  frame.position_from_depth = sketch.has(Feature::depth_read);
  if (sketch.has(Feature::passes)) frame.split = Split::pass;
  return frame;
}

// On the light, or on a stored attachment of packed bytes.
void add_later_work(Sketch& sketch, const DeferredFrame& deferred) {
  Frame& frame = sketch.frame;
  const int view = deferred.transient ? kLighting : sketch.dice.from(0, 1);
  if (frame.plan.image_of(view).transient) return;
  if (sketch.has(Feature::copies)) add_copy(frame, view);
  if (sketch.has(Feature::dispatches)) add_dispatch(frame.plan, view);
  if (deferred.samples > 1) return;
  if (sketch.has(Feature::blits)) add_blit(frame, view, sketch.dice.one_in(2));
  if (sketch.has(Feature::textures) && !info(frame.plan.format_of(view)).is_integer())
    add_post_process(frame, view);
}

}  // namespace

void make_deferred_frame(Sketch& sketch) {
  const DeferredFrame deferred = random_deferred(sketch);
  Frame& frame = sketch.frame = lower(deferred);
  if (sketch.has(Feature::multiview)) {
    // The second view takes the material after each one's own.
    std::vector<Codes> entries = *frame.plan.buffers[0].entries;
    add_entries(*deferred.layout, random_material(sketch.dice), entries);
    frame.plan.buffers[0].entries = std::move(entries);
    frame = with_multiview(std::move(frame), 0b11);
    return;
  }
  if (deferred.transient && read_on(sketch.recipe.path) != Read::texture)
    frame.expect(keeps_bits_on_chip(frame.plan, *deferred.layout));
  else
    add_later_work(sketch, deferred);
}

}  // namespace tileproof::explore
