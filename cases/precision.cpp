// Half precision, and the arithmetic around packed values.
#include <cmath>

#include "axes.h"
#include "judge/highlight.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<std::pair<VertexStage, Precision>> kVaryings{
    "varyings",
    {{"relaxed_output", {VertexStage::mediump_varyings, Precision::highp}},
     {"relaxed_input", {VertexStage::highp, Precision::mediump}},
     {"both_relaxed", {VertexStage::mediump_varyings, Precision::mediump}}}};
const Axis<Program> kUnpacking{"unpacking",
                               {{"scalar", Program::unpack_scalar},
                                {"vector", Program::unpack_vector},
                                {"builtin", Program::unpack_builtin},
                                {"bitfield", Program::unpack_bitfield},
                                {"float", Program::unpack_float}}};

// Paints values between the codes, and has a later step read the second attachment.
Plan reading(Program program, Format into, Format stored) {
  Probe probe({{into, stored}});
  Draw noise = probe.paint(probe.everywhere());
  noise.constants.flags = kBetweenLevels;
  probe.add_step({noise}).checkpoint = true;
  probe.add_reading_step(program);
  return probe.plan();
}

// Packing, normals, a decal and all six lighting models, each within its precision's bound.
LAYOUT_CASE(Precision, lighting, every_path() * precisions_of(layout)) {
  Frame frame{.scene = scenes::gallery(), .precision = t[kPrecision]};
  if (!decal_methods_of(t.layout(), false).options.empty()) {
    frame.decals = {{.area = {8, 20, 80, 20}, .method = DecalMethod::fetch, .colour_only = false}};
  }
  t.verify(frame);
}

// The two stages may disagree about a varying's precision, also on triangles that are clipped.
CASE(Precision, varyings, every_path() * kVaryings) {
  Scene scene = scenes::overlap();
  Mesh closer = *scene.objects[0].mesh;
  closer.transform[0] *= 2;
  closer.transform[5] *= 2;
  scene.objects = {{closer}};
  scene.size = {64, 40};
  t.verify({.scene = scene, .precision = t[kVaryings].second, .vertex_stage = t[kVaryings].first});
}

// A highp varying keeps enough bits for a 16-bit normal.
CASE(Precision, highp_varyings, every_path()) {
  Scene scene = scenes::cells({{}}, 1, {32, 16});
  scene.objects = {
      {FlatMesh(scene.size)
           .curved_quad(
               whole(scene.size), 0.5, 0,
               {{{-0.6, 0.5, 0.6}, {0.7, 0.4, 0.6}, {-0.5, -0.7, 0.5}, {0.6, -0.6, 0.5}}})}};
  const Layout& layout = builtin_layout("normal16");
  t.verify({.layout = &layout, .scene = scene, .decoded_field = index_of(layout, Role::normal)});
}

// A half-float target keeps values below 0 and above 1: here, normals and classes.
CASE(Precision, half_float_range, every_path()) {
  for (const Role role : {Role::class_id, Role::normal}) {
    Plan plan =
        t.plan({.scene = scenes::every_packed_byte(), .decoded_field = index_of(t.layout(), role)});
    plan.attachments[kLighting].format = Format::R16G16B16A16_SFLOAT;
    t.verify(plan);
  }
}

// Class and mask come apart the same way by shifts, by built-ins and by float arithmetic.
CASE(Precision, unpacking, every_path() * kUnpacking) {
  t.verify(reading(t[kUnpacking], Format::R8G8B8A8_UINT, Format::R8G8B8A8_UNORM));
}

// A fetch returns the stored value. Only formats with odd widths may be held more precisely.
CASE(Precision, fetched_equals_stored,
     every_path() * formats({Format::R8G8B8A8_UNORM, Format::B8G8R8A8_UNORM, Format::R8G8B8A8_SRGB,
                             Format::R8G8B8A8_SNORM, Format::A2B10G10R10_UNORM_PACK32,
                             Format::B10G11R11_UFLOAT_PACK32, Format::R16G16_UNORM,
                             Format::R16G16B16A16_SFLOAT, Format::R32_SFLOAT})) {
  t.verify(reading(Program::copy, Format::R32G32B32A32_SFLOAT, t[kFormat]));
}

// A fetch of depth keeps all its bits, which a position rebuilt from it needs.
CASE(Precision, fetched_depth, every_path() * kDepthFormat) {
  Probe probe({{Format::R32G32B32A32_SFLOAT}, t[kDepthFormat]});
  Mesh slope = *probe.everywhere();
  for (auto& [at, normal, material] : slope.vertices) at[2] = 0.03F + at[0] / 53 + at[1] / 97;
  probe.add_step({probe.paint(slope, kOpaque)}).checkpoint = true;
  probe.add_reading_step(Program::copy, true);
  t.verify(probe.plan());
}

// A value between two codes of a narrow channel goes to one of those two.
CASE(Precision, narrow_channels,
     every_path() * formats({Format::R5G6B5_UNORM_PACK16, Format::A1R5G5B5_UNORM_PACK16,
                             Format::R4G4B4A4_UNORM_PACK16})) {
  Probe probe({{t[kFormat]}});
  Draw noise = probe.paint(probe.everywhere());
  noise.constants.flags = kBetweenLevels;
  probe.add_step({noise});
  t.verify(probe.plan());
}

// At roughness 0.03 the lobe underflows half precision. That is legal, and an engine must know.
CASE(Precision, smooth_highlight, every_path() * kPrecision) {
  // Eight bits hold this normal exactly, so it lies on the peak of the lobe.
  const Vec3 normal = normalized({-1, -1, 253});
  const double roughness = 8 / 255.0;
  Frame frame{
      .scene = scenes::cells(
          {{.albedo = {1, 1, 1}, .normal = normal, .smoothness = 1 - roughness, .metallic = 1}}, 1,
          {16, 16}),
      .precision = t[kPrecision]};
  frame.scene.lights = {{normal, 16 * std::pow(roughness, 4)}};
  frame.scene.view = normal;
  frame.scene.ambient = 0;
  frame.scene.shadows = false;
  if (t[kPrecision] == Precision::highp) t.verify(frame);
  const Plan plan = t.plan(frame);
  t.expect(shows_highlight(t.render(plan).images[kLighting],
                           ideal_rendering(plan)->images[kLighting].ideal));
}

// Control: positions in half precision move edges by up to a pixel across a 4K target.
CASE(Precision, control_half_position, every_path()) {
  constexpr Size kWide{4096, 2};
  FlatMesh bars(kWide);
  for (int x = 0; x < 512; x += 4) {
    bars.triangle({x + 0.25, 0}, {x + 2.75, 0}, {x + 0.25, 2}, 0.5);
  }
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = kWide});
  probe.add_step({probe.paint(bars)});
  const Plan exact = probe.plan();
  std::get<Draw>(probe.pass().steps[0].commands[0]).vertex_stage = VertexStage::half_position;
  t.expect_damage(t.mistake(exact, probe.plan()), "a position in half precision");
}

}  // namespace
}  // namespace tileproof
