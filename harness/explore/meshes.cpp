#include "explore/meshes.h"

#include <cmath>

namespace tileproof::explore {
namespace {

// In percent of the target, and half a pixel clear of its edges.
Point point_in(Dice& dice, Size target, Rect percent) {
  const auto along = [&](int start, int extent, int side) {
    const int hundredths = 100 * start + dice.below(100 * extent + 1);
    const int parts = 32 + hundredths * (side - 1) * 64 / 10000;
    return parts / 64.0;
  };
  return {along(percent.x, percent.width, target.width),
          along(percent.y, percent.height, target.height)};
}

Mesh random_quad(Dice& dice, Size target) {
  const Rect area = dice.part_of({1, 1, target.width - 2, target.height - 2});
  const Mesh mesh = FlatMesh(target).quad(area, random_depth(dice)).mesh();
  return dice.one_in(2) ? mesh : turned_over(mesh);
}

// Each vertex has a material of its own, which shows the provoking one.
Mesh random_strips(Dice& dice, Size target) {
  constexpr std::array<Rect, 5> kFan{
      {{40, 70, 20, 30}, {0, 50, 10, 20}, {10, 0, 20, 20}, {70, 0, 20, 20}, {90, 50, 10, 20}}};
  const bool is_fan = dice.one_in(3);
  FlatMesh mesh(target, is_fan ? Topology::triangle_fan : Topology::triangle_strip);
  const int pieces = dice.from(1, 2);
  for (int piece = 0; piece < pieces; ++piece) {
    if (piece > 0) mesh.restart();
    const double depth = random_depth(dice);
    const int count = dice.from(4, 5);
    for (int i = 0; i < count; ++i) {
      const Rect own = is_fan ? kFan[i] : Rect{88 * i / (count - 1), i % 2 * 75, 12, 25};
      const Rect box{(100 * piece + own.x) / pieces, own.y, own.width / pieces, own.height};
      mesh.vertex(point_in(dice, target, box), depth, 8 * piece + i);
    }
  }
  return mesh.mesh();
}

Mesh random_lines(Dice& dice, Size target) {
  const bool is_strip = dice.one_in(2);
  FlatMesh mesh(target, is_strip ? Topology::line_strip : Topology::lines);
  const int pieces = dice.from(1, 2);
  for (int piece = 0; piece < pieces; ++piece) {
    if (is_strip && piece > 0) mesh.restart();
    const double depth = random_depth(dice);
    // Along a row, where all shapes of a line agree, and then slanted.
    const int half = target.height / 2;
    const double row = dice.from(1, half - 2) + piece * half + 0.5;
    mesh.vertex({dice.from(1, target.width / 4) + 0.5, row}, depth, 4 * piece);
    mesh.vertex({target.width - dice.from(1, target.width / 4) - 0.5, row}, depth, 4 * piece + 1);
    if (!is_strip && dice.one_in(2)) continue;
    if (!is_strip) mesh.vertex(point_in(dice, target, {60, 50 * piece, 40, 50}), depth, 2);
    mesh.vertex(point_in(dice, target, {0, 50 * piece, 40, 50}), depth, 4 * piece + 3);
  }
  return mesh.mesh();
}

Mesh random_points(Sketch& sketch, Size target) {
  Dice& dice = sketch.dice;
  FlatMesh mesh(target, Topology::points);
  for (int count = dice.from(5, 12); count > 0; --count) {
    const double size = sketch.uses(Feature::wide_strokes) ? dice.from(2, 7) : 1;
    const Point at{dice.below(target.width) + 0.5, dice.below(target.height) + 0.5};
    mesh.vertex(at, random_depth(dice), count, {size});
  }
  return mesh.mesh();
}

// Single precision cannot place a corner that lies beside the eye, or cut a plane that runs by it.
bool grazes_the_eye(const Vec3& centre, const Vec3& across, const Vec3& up) {
  double reach = 0;
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const double normal = across[next] * up[last] - across[last] * up[next];
    reach += normal * centre[axis];
    square += normal * normal;
  }
  return reach * reach < 0.5625 * square ||
         std::abs(std::abs(centre[2] + std::abs(up[2])) - std::abs(across[2])) < 0.5;
}

Mesh random_flat_triangles(Sketch& sketch, Size target, bool covers_once) {
  Dice& dice = sketch.dice;
  if (sketch.uses(Feature::strips)) return random_strips(dice, target);

  return dice.one_in(4) ? random_quad(dice, target) : random_triangles(sketch, target, covers_once);
}

}  // namespace

double random_depth(Dice& dice) {
  const int bin = dice.from(1, 14);
  return (bin + dice.from(256, 768) / 1024.0) / 16;
}

void add_random_triangle(Dice& dice, Size target, FlatMesh& mesh, uint32_t material) {
  std::array boxes{Rect{0, 0, 30, 55}, Rect{70, 0, 30, 55}, Rect{5, 85, 90, 15}};
  const bool is_upside_down = dice.one_in(2);
  const bool is_sideways = dice.one_in(2);
  for (Rect& box : boxes) {
    if (is_upside_down) box.y = 100 - box.y - box.height;
    if (is_sideways) box = {box.y, box.x, box.height, box.width};
  }
  const double depth = random_depth(dice);
  for (const Rect& box : boxes) mesh.vertex(point_in(dice, target, box), depth, material);
}

Mesh random_triangles(Sketch& sketch, Size target, bool covers_once) {
  Dice& dice = sketch.dice;
  FlatMesh flat(target);
  for (int count = covers_once ? 1 : dice.pick({1, 1, 2, 3}); count > 0; --count)
    add_random_triangle(dice, target, flat, count);
  Mesh mesh = flat.mesh();
  if (!sketch.has(Feature::phone_sized) && dice.one_in(4)) {
    // Now and then beyond a guard band.
    const float stretch = dice.pick({2, 2, 3, 20});
    for (const int axis : {0, 1}) mesh.vertices[0].position[axis] *= stretch;
  }
  if (!sketch.uses(Feature::slopes)) return mesh;
  for (Vertex& vertex : mesh.vertices) vertex.position[2] = static_cast<float>(random_depth(dice));
  return mesh;
}

Mesh covering_mesh(Sketch& sketch, Size target) {
  const double depth = random_depth(sketch.dice);
  // Only a quad repeats, and a quad's diagonal crosses too much of a tiny target.
  if (sketch.has(Feature::phone_sized) || (!sketch.has(Feature::tiny) && sketch.dice.one_in(3)))
    return FlatMesh(target).quad(whole(target), depth).mesh();
  return FlatMesh(target)
      .triangle({0, 0}, {2.0 * target.width, 0}, {0, 2.0 * target.height}, depth)
      .mesh();
}

Mesh random_ramp(Dice& dice, Size target, double rise) {
  Mesh mesh = FlatMesh(target).quad(dice.part_of(whole(target)), 0).mesh();
  const Point slope{dice.from(-8, 8) * rise / 8, dice.from(-8, 8) * rise / 8};
  const double middle = dice.from(384, 640) / 1024.0;
  for (auto& [at, normal, material] : mesh.vertices)
    at[2] = static_cast<float>(middle + at[0] * slope.x + at[1] * slope.y);
  return mesh;
}

Mesh many_triangles(Dice& dice, Size target) {
  const Size cell{target.pixels() >= 2048 ? 2 : 1, 1};
  const int most = target.width / cell.width * target.height;
  const auto count = static_cast<uint32_t>(dice.from(std::min(500, most), std::min(most, 1100)));
  return FlatMesh(target).grid(cell, count, random_depth(dice)).mesh();
}

Mesh weighted_triangle(Dice& dice, Size target) {
  FlatMesh mesh(target);
  const double depth = random_depth(dice);
  mesh.vertex(point_in(dice, target, {0, 0, 15, 15}), depth, 0, {1, 0, 0});
  mesh.vertex(point_in(dice, target, {85, 0, 15, 25}), depth, 0, {0, 1, 0});
  mesh.vertex(point_in(dice, target, {0, 85, 40, 15}), depth, 0, {0, 0, 1});
  return mesh.mesh();
}

Mesh random_panels(Dice& dice, const Camera& camera, int count, bool may_be_clipped) {
  const auto up_to = [&](int most) { return dice.from(-16 * most, 16 * most) / 64.0; };
  Mesh mesh{.transform = camera.projection()};
  for (int panel = 0; panel < count; ++panel) {
    const Vec3 centre{up_to(3), up_to(2), -4.5 + up_to(3)};
    const int reach = may_be_clipped && dice.one_in(2) ? 36 : 4;
    const Vec3 across{2 + up_to(2), up_to(2), up_to(4)};
    Vec3 up{up_to(2), 1.5 + up_to(2), up_to(reach)};
    while (std::abs(up[2]) > 1 && grazes_the_eye(centre, across, up)) up[2] /= 2;
    add_panel(mesh, centre, across, up, panel);
  }
  return mesh;
}

Mesh random_mesh(Sketch& sketch, Size target, MeshLimits limits) {
  Dice& dice = sketch.dice;
  if (std::min(target.width, target.height) < 8) return covering_mesh(sketch, target);
  if (!limits.has_only_triangles && !limits.covers_once) {
    if (sketch.uses(Feature::lines, 40)) return random_lines(dice, target);
    if (sketch.uses(Feature::points, 40)) return random_points(sketch, target);
  }
  if (!limits.is_flat && sketch.uses(Feature::perspective)) {
    Camera camera{{2, 2}, 1, 1, 12};
    if (sketch.has(Feature::reversed_depth)) std::swap(camera.near, camera.far);
    return random_panels(dice, camera, limits.covers_once ? 1 : dice.from(1, 2), true);
  }
  Mesh mesh = random_flat_triangles(sketch, target, limits.covers_once);
  return sketch.uses(Feature::unorm16) ? with_unorm16_positions(std::move(mesh)) : mesh;
}

}  // namespace tileproof::explore
