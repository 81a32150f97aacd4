// Half precision, and the arithmetic around packed values.
#include <cmath>

#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<std::pair<Precision, Precision>> kVaryings{
    "varyings",
    {{"relaxed_output", {Precision::mediump, Precision::highp}},
     {"relaxed_input", {Precision::highp, Precision::mediump}},
     {"both_relaxed", {Precision::mediump, Precision::mediump}}}};
const Axis<const char*> kUnpacking{"unpacking",
                                   {{"scalar", "scalar"},
                                    {"vector", "vector"},
                                    {"builtin", "builtin"},
                                    {"bitfield", "bitfield"},
                                    {"float", "float"}}};

// Paints values between the codes, and has a later step read the second attachment.
Probe reading(const Meaning& program, Format into, Format stored) {
  Probe probe({{into, stored}});
  probe.add_step({probe.noise(probe.everywhere())});
  probe.add_checkpoint();
  probe.add_reading_step(program);
  return probe;
}

// Packing, normals, a decal and all six lighting models, each within its precision's bound.
LAYOUT_CASE(Precision, lighting, every_path() * precisions_of(layout)) {
  DeferredFrame frame{.scene = scenes::gallery(), .precision = t[kPrecision]};
  if (!decal_methods_of(t.layout(), false).options.empty()) {
    frame.decals = {{.area = {8, 20, 80, 20}, .method = DecalMethod::fetch, .colour_only = false}};
  }
  t.verify(frame);
}

// The two stages may disagree about a varying's precision, also on triangles that are clipped.
CASE(Precision, varyings, every_path() * kVaryings, quick({"relaxed_output", "relaxed_input"}),
     about("mixed_precision_varyings")) {
  Scene scene = scenes::overlap();
  Mesh closer = *scene.objects[0].mesh;
  closer.transform[0] *= 2;
  closer.transform[5] *= 2;
  scene.objects = {{closer}};
  scene.size = {64, 40};
  t.verify({.scene = scene, .precision = t[kVaryings].second, .varyings = t[kVaryings].first});
}

// A highp varying keeps enough bits for a 16-bit normal.
CASE(Precision, highp_varyings, every_path(), quick()) {
  Scene scene = scene_of_cells({{}}, 1, {32, 16});
  scene.objects = {
      {FlatMesh(scene.size)
           .curved_quad(
               whole(scene.size), 0.5, 0,
               {{{-0.6, 0.5, 0.6}, {0.7, 0.4, 0.6}, {-0.5, -0.7, 0.5}, {0.6, -0.6, 0.5}}})}};
  const Layout& layout = builtin_layout("normal16");
  t.verify({.layout = &layout, .scene = scene, .decoded_field = index_of(layout, Role::normal)});
}

// A half-float target keeps values below 0 and above 1: here, normals and classes.
CASE(Precision, half_float_range, every_path(), quick()) {
  for (const Role role : {Role::class_id, Role::normal}) {
    Frame& frame = t.verify(
        {.scene = scenes::every_packed_byte(), .decoded_field = index_of(t.layout(), role)});
    frame.plan.image_of(kLighting).format = Format::R16G16B16A16_SFLOAT;
  }
}

// Class and mask come apart the same way by shifts, by built-ins and by float arithmetic.
CASE(Precision, unpacking, every_path() * kUnpacking, quick()) {
  t.verify(reading({.name = "unpack", .style = t[kUnpacking]}, Format::R8G8B8A8_UINT,
                   Format::R8G8B8A8_UNORM));
}

// A fetch returns the stored value. Only formats with odd widths may be held more precisely.
CASE(Precision, fetched_equals_stored,
     every_path() * formats({Format::R8G8B8A8_UNORM, Format::B8G8R8A8_UNORM, Format::R8G8B8A8_SRGB,
                             Format::R8G8B8A8_SNORM, Format::A2B10G10R10_UNORM_PACK32,
                             Format::B10G11R11_UFLOAT_PACK32, Format::R16G16_UNORM,
                             Format::R16G16B16A16_SFLOAT, Format::R32_SFLOAT}),
     quick()) {
  t.verify(reading({"copy"}, Format::R32G32B32A32_SFLOAT, t[kFormat]));
}

// A fetch of depth keeps all its bits, which a position rebuilt from it needs.
CASE(Precision, fetched_depth, every_path() * kDepthFormat, quick({"d32"}), about("depth_read")) {
  Probe probe({{Format::R32G32B32A32_SFLOAT}, t[kDepthFormat]});
  Mesh slope = *probe.everywhere();
  for (auto& [at, normal, material] : slope.vertices) at[2] = 0.03F + at[0] / 53 + at[1] / 97;
  probe.add_step({probe.paint(slope, kOpaque)});
  probe.add_checkpoint();
  probe.add_reading_step({"copy"}, true);
  t.verify(probe);
}

// A value between two codes of a narrow channel goes to one of those two.
CASE(Precision, narrow_channels,
     every_path() * formats({Format::R5G6B5_UNORM_PACK16, Format::A1R5G5B5_UNORM_PACK16,
                             Format::R4G4B4A4_UNORM_PACK16}),
     quick({"rgb565"})) {
  Probe probe({{t[kFormat]}});
  probe.add_step({probe.noise(probe.everywhere())});
  t.verify(probe);
}

// At roughness 0.03 the lobe underflows half precision. That is legal, and an engine must know.
CASE(Precision, smooth_highlight, every_path() * kPrecision) {
  // Eight bits hold this normal exactly, so it lies on the peak of the lobe.
  const Vec3 normal = normalized({-1, -1, 253});
  const double roughness = 8 / 255.0;
  // In half precision the reference has no bound for that one cell. The rough ones around it show
  // that the same draw lights all else as it must.
  std::vector<Material> materials(64, {.albedo = {1, 1, 1}, .normal = normal, .smoothness = 0.25});
  materials[27].smoothness = 1 - roughness;
  materials[27].metallic = 1;
  DeferredFrame frame{.scene = scene_of_cells(materials, 8, {2, 2}), .precision = t[kPrecision]};
  // Bright enough for the rough cells to be stored, and dim enough for the highlight.
  frame.scene.lights = {{normal, 1.0 / 256}};
  frame.scene.view = normal;
  frame.scene.ambient = 0;
  frame.scene.shadow = Shadow::none;
  t.verify(frame).expect(ShowsHighlight{});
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
  Frame& exact = t.verify(probe);
  probe.pass().steps[0].draws()[0]->vertex_program = common_program({"half_position"});
  exact.expect_damage(JudgedAlike{probe.plan()}, "a position in half precision");
}

}  // namespace
}  // namespace tileproof
