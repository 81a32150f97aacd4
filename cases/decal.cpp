// Decals change colour or material, and must leave the packed byte and depth alone.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

struct DepthUse {
  DepthState state;
  bool has_prepass = false;  // A step with no colour attachment comes first.
};

const Axis<DepthUse> kDepthState{"depth_state",
                                 {{"no_test", {}},
                                  {"test", {kDepthTestOnly}},
                                  {"test_and_write", {kOpaque}},
                                  {"after_depth_only", {kDepthTestOnly, true}}}};

DeferredFrame over_every_byte(DecalMethod method) {
  const Scene scene = scenes::every_packed_byte();
  return {.scene = scene, .decals = {{.area = whole(scene.size), .method = method}}};
}

// A decal tints the surface under it and leaves that surface's class and mask alone.
LAYOUT_CASE(Decal, keeps_packed_byte, every_path() * decal_methods_of(layout), about("decals")) {
  t.verify(over_every_byte(t[kDecalMethod]));
}

// Each decal of a stack sees the ones before it.
LAYOUT_CASE(Decal, stacked, every_path() * decal_methods_of(layout), quick_on_every_path({"fetch"}),
            about("decals")) {
  const Scene scene = scenes::every_packed_byte();
  t.verify({.scene = scene, .decals = scenes::stacked_decals(scene.size, {t[kDecalMethod]})});
}

// One draw changes colour and material, with a blend state and a mask for each attachment.
LAYOUT_CASE(Decal, both_attachments, every_path() * decal_methods_of(layout, false),
            about("decals")) {
  DeferredFrame frame = over_every_byte(t[kDecalMethod]);
  frame.decals[0].colour_only = false;
  frame.decals[0].opacity = 0.75;
  t.verify(frame);
}

// A decal is hidden by nearer surfaces, and writes no depth where it shows.
LAYOUT_CASE(Decal, depth_tested, every_path() * decal_methods_of(layout), quick({"write_mask"}),
            about("decals")) {
  const Scene scene = scenes::layers();
  t.verify({.scene = scene,
            .decals = {{.area = whole(scene.size), .method = t[kDecalMethod], .depth = 0.47}}});
}

// All sixteen write masks, four to a draw, under each depth state.
CASE(Decal, write_masks, every_path() * kDepthState, quick({"no_test", "test", "test_and_write"}),
     about("write_masks")) {
  Probe probe({std::vector(4, Format::R8G8B8A8_UNORM), Format::D16_UNORM});
  if (t[kDepthState].has_prepass)
    probe.add_step({probe.paint(probe.quad({0, 0, 44, 9}, 2), kOpaque)}).outputs.clear();
  std::vector<Command> draws;
  for (int i = 0; i < 4; ++i) {
    Draw draw = probe.paint(probe.quad({11 * i, 0, 11, 28}), t[kDepthState].state);
    for (int slot = 0; slot < 4; ++slot) {
      draw.targets.push_back({.mask = static_cast<uint8_t>((4 * i + 5 * slot) % 16)});
    }
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe);
}

// Alpha blending and ZERO/ONE alpha follow their equations in each format that engines blend into.
CASE(Decal, blending,
     every_path() * formats({Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB,
                             Format::A2B10G10R10_UNORM_PACK32, Format::R16G16B16A16_SFLOAT}),
     quick(), about("blended_decals")) {
  Probe probe({{t[kFormat], t[kFormat]}});
  probe.attachment(0).load = probe.attachment(1).load = Load::load;
  Draw draw = probe.noise(probe.triangle(0));
  draw.targets = {
      {15, BlendOp::add, Factor::alpha, Factor::one_minus_alpha, Factor::one,
       Factor::one_minus_alpha},
      {15, BlendOp::add, Factor::one, Factor::one_minus_alpha, Factor::zero, Factor::one}};
  probe.add_step({draw});
  t.verify(probe);
}

// Decals that multiply, subtract or go by what is stored. A format with no alpha stores 1 there.
CASE(Decal, blend_equations,
     every_path() *
         formats({Format::R8G8B8A8_UNORM, Format::R5G6B5_UNORM_PACK16, Format::R16G16_SFLOAT}),
     quick(), about("blended_decals")) {
  using enum Factor;
  constexpr Target kEquations[]{
      {15, BlendOp::add, stored_colour, one_minus_colour, stored_alpha, zero},
      {15, BlendOp::add, stored_alpha, one_minus_stored_alpha, zero, one_minus_alpha},
      {15, BlendOp::subtract, one_minus_stored_colour, constant, one, alpha},
      {15, BlendOp::reverse_subtract, colour, one, one_minus_stored_alpha, one}};
  Probe probe({{t[kFormat]}});
  probe.attachment(0).load = Load::load;
  std::vector<Command> draws;
  for (int i = 0; i < 4; ++i) {
    Draw draw = probe.noise(probe.quad({11 * i, 0, 11, 28}));
    draw.blend_constant.fill(0.25);
    draw.targets = {kEquations[i]};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe);
}

// Control: blending alpha like colour moves pixels to other classes.
CASE(Decal, control_plain_alpha, every_path(), quick(), about("decals")) {
  const Plan mistaken = t.frame(over_every_byte(DecalMethod::plain_alpha)).plan;
  t.verify(over_every_byte(DecalMethod::write_mask))
      .expect_damage(JudgedAlike{mistaken}, "plain alpha blending", "class");
}

// Control: a shader that outputs no depth still writes it, unless the pipeline says not to.
CASE(Decal, control_depth_writes, every_path(), about("decals")) {
  const DeferredFrame frame = over_every_byte(DecalMethod::write_mask);
  DeferredFrame writing = frame;
  writing.decals[0].writes_depth = true;
  t.verify(frame).expect_damage(JudgedAlike{t.frame(writing).plan}, "a decal with depth writes",
                                "depth");
}

}  // namespace
}  // namespace tileproof
