// Tile edges, tile memory and binning.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

using enum Format;

const Axis<Size> kSize{"size",
                       {{"1x1", {1, 1}},
                        {"15x17", {15, 17}},
                        {"17x15", {17, 15}},
                        {"31x33", {31, 33}},
                        {"33x31", {33, 31}},
                        {"63x65", {63, 65}},
                        {"65x63", {65, 63}},
                        {"1920x1080", {1920, 1080}},
                        {"2220x1080", {2220, 1080}}}};
constexpr Rect kUnaligned{5, 19, 58, 27};
const Axis<Rect> kArea{"area",
                       {{"offset", {32, 32, 32, 32}},
                        {"unaligned", kUnaligned},
                        {"to_the_corner", {47, 31, 33, 41}},
                        {"one_pixel", {33, 15, 1, 1}}}};
const Axis<Load> kLoad{
    "load", {{"clear", Load::clear}, {"load", Load::load}, {"dont_care", Load::dont_care}}};
const Axis<std::vector<Format>> kAttachments{
    "attachments",
    {{"1_of_32_bits", {R8G8B8A8_UNORM}},
     {"2_of_96_bits", {R8G8B8A8_UNORM, R16G16B16A16_SFLOAT}},
     {"3_of_72_bits", {R8G8B8A8_SRGB, R8_UINT, A2B10G10R10_UNORM_PACK32}},
     {"4_of_128_bits", {B8G8R8A8_UNORM, R16G16_SFLOAT, R32_UINT, A2B10G10R10_UNORM_PACK32}},
     {"4_of_320_bits",
      {R16G16B16A16_SFLOAT, R32G32B32A32_SFLOAT, R32G32_SFLOAT, R16G16B16A16_UINT}},
     {"5_of_136_bits", {R8G8B8A8_UNORM, R8G8B8A8_SRGB, R16G16_SFLOAT, R32_SFLOAT, R8_UNORM}},
     {"6_of_256_bits",
      {R16G16B16A16_SFLOAT, R8G8B8A8_UNORM, R8G8B8A8_SRGB, A2B10G10R10_UNORM_PACK32,
       R16G16B16A16_SFLOAT, R8G8B8A8_UINT}},
     {"7_of_264_bits",
      {R8G8B8A8_UNORM, R8G8_UNORM, R16_SFLOAT, R32G32B32A32_SFLOAT, R8_UNORM, R16G16_SFLOAT,
       R32_UINT}},
     {"8_of_512_bits",
      {R16G16B16A16_SFLOAT, R32G32B32A32_SFLOAT, R8G8B8A8_UNORM, R8G8B8A8_SRGB, R32G32_SFLOAT,
       A2B10G10R10_UNORM_PACK32, R16G16_SFLOAT, R32G32B32A32_UINT}}}};

// Every pixel of a part tile is written, fetched and stored.
CASE(Tile, size, every_path() * kSize, quick({"1x1", "15x17", "65x63"})) {
  Probe probe({.size = t[kSize]});
  probe.add_step({probe.paint(probe.everywhere())});
  probe.add_reading_step();
  t.verify(probe);
}

// Nothing outside the render area changes, though a tiler loads and stores whole tiles.
CASE(Tile, render_area, every_path() * kLoad * kArea, quick({"unaligned"}), about("render_area")) {
  Probe probe({.depth = t.depth_stencil_format(), .size = {80, 72}});
  probe.pass().area = t[kArea];
  probe.attachment(0).load = probe.attachment(1).load = t[kLoad];
  probe.add_step({probe.paint(probe.triangle(3), kOpaque)});
  probe.add_reading_step();
  t.verify(probe);
}

// A resolve stays inside the render area too.
CASE(Tile, resolved_area, every_path() * kArea, about("render_area")) {
  Probe probe({.formats = {R8G8B8A8_UNORM}, .samples = 4, .size = {80, 72}});
  probe.pass().area = t[kArea];
  probe.add_step({probe.paint(probe.triangle(3))});
  probe.resolve(0, ResolveBy::in_pass);
  t.verify(probe);
}

// So does a resolve of depth and stencil. Their poison is flat, so an earlier pass draws over it.
CASE(Tile, resolved_depth_area, every_path(), about("render_area")) {
  Probe probe({{R8G8B8A8_UNORM}, t.depth_stencil_format(), 4, {80, 72}});
  probe.add_step({probe.paint(probe.everywhere(6), kOpaque)});
  probe.add_pass().area = kUnaligned;
  probe.add_step({probe.paint(probe.triangle(3), kOpaque)});
  probe.resolve(probe.depth(), ResolveBy::in_pass);
  t.verify(probe);
}

// A pass that draws part of a resolved picture again leaves the rest of it as it was.
CASE(Tile, resolved_again, every_path(), quick(), about("render_area")) {
  Probe probe({.formats = {R8G8B8A8_UNORM}, .samples = 4, .size = {80, 72}});
  probe.add_step({probe.paint(probe.triangle(2))});
  const int resolved = probe.resolve(0, ResolveBy::in_pass);
  probe.add_pass().area = kUnaligned;
  probe.add_step({probe.paint(probe.triangle(3))}).resolves = {{0, resolved}};
  t.verify(probe);
}

// Tiles that no triangle touches are still cleared, or keep what was loaded.
CASE(Tile, empty_tiles,
     every_path() * kLoad.where([](Load load) { return load != Load::dont_care; }), quick()) {
  Probe probe({.depth = D16_UNORM, .size = {160, 96}});
  probe.attachment(0).load = probe.attachment(1).load = t[kLoad];
  probe.add_step({probe.paint(
      FlatMesh(probe.size()).triangle({70, 40}, {77, 42}, {72, 47}, Probe::depth_of(1)), kOpaque)});
  t.verify(probe);
}

// Past the tile budget a driver shrinks its tiles or spills, and the picture must not show it.
CASE(Tile, attachments, every_path() * kOneOrFourSamples * kAttachments,
     quick({"1x_4_of_128_bits", "1x_4_of_320_bits", "1x_8_of_512_bits"})) {
  Probe probe({.formats = t[kAttachments], .samples = t[kOneOrFourSamples], .size = {36, 20}});
  probe.add_step({probe.paint(probe.triangle(0)), probe.paint(probe.triangle(1))});
  if (t[kAttachments].size() > 1) probe.add_reading_step();
  t.verify(probe);
}

// Long thin triangles cross many tiles and cover few pixels in each.
CASE(Tile, slivers, every_path()) {
  Probe probe({.formats = {R8G8B8A8_UNORM}, .size = {256, 128}});
  FlatMesh mesh(probe.size());
  Random random(5);
  for (uint32_t i = 0; i < 96; ++i) {
    const double left = random.between(0, 127);
    const double right = random.between(0, 127);
    const double width = random.between(0.2, 1);
    if (i % 2) {
      mesh.triangle({0, left}, {256, right}, {256, right + width}, 0.5, i);
    } else {
      mesh.triangle({2 * left, 0}, {2 * right, 128}, {2 * right + width, 128}, 0.5, i);
    }
  }
  probe.add_step({probe.paint(mesh)});
  t.verify(probe);
}

// 100,000 triangles give one picture whether they arrive tile by tile or all over the place.
CASE(Tile, scattered_triangles, every_path()) {
  constexpr Size kTarget{400, 250};
  static const Shared<Mesh> sorted = [&] {
    FlatMesh mesh(kTarget);
    for (int i = 0; i < kTarget.width * kTarget.height; ++i) {
      const int row = i / kTarget.width;
      const double x = i % kTarget.width;
      const double y = row;
      mesh.triangle({x, y}, {x + 1, y + 0.25}, {x + 0.375, y + 1}, 0.5, i);
    }
    return mesh;
  }();
  static const Shared<Mesh> scattered = with_triangles_shuffled(*sorted, 1);
  const auto probe_of = [&](const Shared<Mesh>& mesh) {
    Probe probe({.formats = {R8G8B8A8_UNORM}, .size = kTarget});
    probe.add_step({probe.paint(mesh)});
    return probe;
  };
  t.verify(probe_of(sorted)).expect(SameBits{"scattered order", probe_of(scattered).plan(), {0}});
}

// Positions stored as UNORM16 in a buffer of their own.
LAYOUT_CASE(Tile, unorm16_positions, every_path(), about("unorm16_positions")) {
  Scene scene = scenes::gallery();
  scene.objects = {{with_unorm16_positions(*scene.objects[0].mesh)}};
  t.verify({.scene = scene});
}

// Control: a render area one pixel too wide shows.
CASE(Tile, control_wider_area, every_path(), about("render_area")) {
  Probe probe({});
  probe.pass().area = {4, 4, 27, 20};
  probe.add_step({probe.paint(probe.everywhere())});
  Frame& intended = t.verify(probe);
  ++probe.pass().area->width;
  intended.expect_damage(JudgedAlike{probe.plan()}, "a wider render area");
}

}  // namespace
}  // namespace tileproof
