#include "scenes.h"

#include "base/random.h"
#include "plan/shapes.h"

namespace tileproof::scenes {
namespace {

constexpr uint32_t kFloor = 6;

// One of each class, in the order of the classes, and then the floor's.
std::vector<Material> showpieces() {
  return {{.albedo = {0.95, 0.65, 0.2}, .class_id = kLit, .smoothness = 0.6, .metallic = 0.7},
          {.albedo = {0.45, 0.28, 0.14}, .class_id = kTerrain, .smoothness = 0.1, .occlusion = 0.8},
          {.albedo = {0.12, 0.5, 0.06}, .class_id = kPlant, .translucency = 0.9, .occlusion = 0.6},
          {.albedo = {0.1, 0.12, 0.7}, .class_id = kCharacter, .metallic = 0.2, .occlusion = 0.9},
          {.albedo = {0.85, 0.45, 0.32}, .class_id = kSkin, .smoothness = 0.45, .metallic = 0.05},
          {.albedo = {0.3, 0.06, 0.03}, .class_id = kHair, .anisotropy = 0.7, .occlusion = 0.7},
          {.albedo = {0.16, 0.17, 0.2}, .class_id = kTerrain, .smoothness = 0.3, .occlusion = 0.5}};
}

Scene seen_in_perspective(Size size, Mesh mesh) {
  const Camera camera{size, 0.8 / size.width};
  mesh.transform = camera.projection();
  return {.size = size,
          .objects = {{std::move(mesh)}},
          .materials = showpieces(),
          .spread = camera.spread,
          .depth_to_distance = camera.depth_to_distance()};
}

// Differs from its neighbours in every field.
Material varied(uint32_t index) {
  Random random(index);
  const double shared = random.between(0, 1);
  return {.albedo = {random.between(0.1, 1), random.between(0.1, 1), random.between(0.1, 1)},
          .class_id = index % 8,
          .normal = {random.between(-0.8, 0.8), random.between(-0.8, 0.8), 1},
          .smoothness = random.between(0.1, 0.6),
          .metallic = shared,
          .translucency = shared,
          .anisotropy = shared,
          .occlusion = random.between(0, 1)};
}

std::vector<Material> varied_materials(uint32_t count) {
  std::vector<Material> materials;
  materials.reserve(count);
  for (uint32_t i = 0; i < count; ++i) materials.push_back(varied(i));
  return materials;
}

Point anywhere(Random& random, Size size) {
  const double x = random.between(0, size.width);
  return {x, random.between(0, size.height)};
}

}  // namespace

Scene gallery(Size size) {
  Mesh mesh;
  for (uint32_t i = 0; i < kFloor; ++i) {
    const int row = static_cast<int>(i) / 3;
    add_sphere(mesh, {1.35 * (i % 3 - 1.0), 0.62 - 1.2 * row, -6 + 0.3 * row}, 0.56, i);
  }
  add_panel(mesh, {0, -1.25, -8}, {3.4, 0, 0}, {0, 0.1, -3.2}, kFloor);
  return seen_in_perspective(size, std::move(mesh));
}

Scene overlap() {
  Mesh mesh;
  add_panel(mesh, {0, 0, -6}, {1.9, 0.3, -0.9}, {-0.1, 1.1, 0}, kFloor);
  add_sphere(mesh, {-0.9, 0.1, -5.6}, 0.8, kSkin);
  add_sphere(mesh, {0.1, -0.2, -5.7}, 0.85, kLit);
  add_panel(mesh, {0.3, 0.3, -5.6}, {1.5, -0.4, 0.8}, {0.1, 0.35, -0.1}, kPlant);
  add_sphere(mesh, {1.1, 0.3, -6}, 0.7, kHair);
  add_panel(mesh, {-0.4, -0.6, -5.2}, {1.2, 0.2, -0.3}, {0, 0.2, -0.2}, kCharacter);
  return seen_in_perspective({128, 80}, std::move(mesh));
}

Scene every_packed_byte() {
  std::vector<Material> materials = varied_materials(256);
  for (uint32_t byte = 0; byte < materials.size(); ++byte) {
    materials[byte].class_id = byte / 32;
    materials[byte].occlusion = byte % 32 / 31.0;
  }
  return scene_of_cells(std::move(materials), 16, {3, 2});
}

Scene class_edges() {
  constexpr Size kSize{36, 20};
  constexpr uint32_t kCount = 8;
  FlatMesh mesh(kSize);
  Random random(1);
  mesh.quad({0, 0, kSize.width - 3, kSize.height}, 0.9, kCount);
  for (uint32_t i = 0; i < kCount; ++i) {
    const Point first = anywhere(random, kSize);
    const Point second = anywhere(random, kSize);
    mesh.triangle(first, second, anywhere(random, kSize), 0.8 - 0.06 * i, i);
  }
  return {.size = kSize, .objects = {{mesh}}, .materials = varied_materials(kCount + 1)};
}

Scene layers() {
  constexpr uint32_t kCount = 12;
  Scene scene{.size = {56, 40}, .materials = varied_materials(kCount)};
  Random random(2);
  for (uint32_t i = 0; i < kCount; ++i) {
    const Point first = anywhere(random, {20, 40});
    const Point second{random.between(36, 56), random.between(0, 40)};
    // Halving a depth, as a draw with depth output does, lands between two others.
    scene.objects.push_back(
        {FlatMesh(scene.size)
             .triangle(first, second, anywhere(random, scene.size), 0.86 - 0.06 * i, i)});
  }
  return scene;
}

std::vector<Decal> stacked_decals(Size size, const std::vector<DecalMethod>& methods) {
  const std::array<Vec3, 3> colours{{{1, 0.1, 0.1}, {0.1, 0.9, 0.3}, {0.2, 0.3, 1}}};
  std::vector<Decal> decals;
  for (int i = 0; i < 3; ++i) {
    Decal& decal = decals.emplace_back(Decal{
        .area = {i * size.width / 6, i * size.height / 6, 2 * size.width / 3, 2 * size.height / 3},
        .opacity = 0.625 - 0.125 * i,
        .method = methods[i % methods.size()]});
    decal.material.albedo = colours[i];
  }
  return decals;
}

}  // namespace tileproof::scenes
