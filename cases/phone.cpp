#include "phone.h"

#include <cmath>

#include "base/random.h"
#include "plan/shapes.h"
#include "scenes.h"

namespace tileproof::phone {
namespace {

// The lighting programs have no period, so they must not depend on where a pixel is.
Scene cell_scene(Size size, std::vector<Material> materials) {
  return {.size = size, .materials = std::move(materials), .shadow = Shadow::none};
}

}  // namespace

Repetition landscape() { return {.over = {2400, 1080}, .patches = {6, 4}}; }
Repetition portrait() { return {.over = {1080, 2340}, .patches = {4, 6}}; }
Repetition small_screen() { return {.over = {1600, 720}, .patches = {6, 4}}; }

Scene every_packed_byte() {
  constexpr Size kSwatch{9, 9};
  Scene scene = cell_scene({149, 151}, *scenes::every_packed_byte().materials);
  for (int row = 0; row < 16; ++row) {
    FlatMesh mesh(scene.size);
    for (int column = 0; column < 16; ++column) {
      mesh.quad({column * kSwatch.width, row * kSwatch.height, kSwatch.width, kSwatch.height}, 0.5,
                16 * row + column);
    }
    scene.objects.push_back({mesh});
  }
  return scene;
}

Scene gallery() {
  Scene scene = cell_scene({239, 151}, *scenes::gallery().materials);
  const auto add = [&](auto fill) {
    Mesh mesh{.transform = Camera{scene.size, 0.8 / scene.size.width}.projection()};
    fill(mesh);
    scene.objects.push_back({std::move(mesh)});
  };
  for (uint32_t i = 0; i < 6; ++i) {
    const int row = static_cast<int>(i) / 3;
    add([&](Mesh& mesh) {
      add_sphere(mesh, {1.35 * (i % 3 - 1.0), 0.62 - 1.2 * row, -6 + 0.3 * row}, 0.56, i);
    });
  }
  for (uint32_t i = 0; i < 3; ++i) {
    add([&](Mesh& mesh) {
      add_panel(mesh, {1.9 * (i - 1.0), 0, -8.0 - i}, {0.9, 0.1, 0.2}, {0, 1.7, -0.2}, 6 - 2 * i);
    });
  }
  return scene;
}

Scene highlight(double roughness) {
  constexpr int kSide = 97;
  constexpr int kStrips = 9;
  Scene scene = cell_scene({kSide, kSide},
                           {{.albedo = {1, 1, 1}, .smoothness = 1 - roughness, .metallic = 1}});
  scene.view = normalized({30, 20, 93});
  scene.ambient = 0;
  scene.lights = {{scene.view, 16 * std::pow(roughness, 4)}};
  const auto normal_at = [&](int x, int y) {
    const double turn = 8 * roughness * roughness / kSide;
    return Vec3{scene.view[0] + turn * (x - kSide / 2.0), scene.view[1] + turn * (y - kSide / 2.0),
                scene.view[2]};
  };
  for (int i = 0; i < kStrips; ++i) {
    const int top = i * kSide / kStrips;
    const int bottom = (i + 1) * kSide / kStrips;
    scene.objects.push_back({FlatMesh(scene.size)
                                 .curved_quad({0, top, kSide, bottom - top}, 0.5, 0,
                                              {normal_at(0, top), normal_at(kSide, top),
                                               normal_at(0, bottom), normal_at(kSide, bottom)})});
  }
  return scene;
}

Scene layers() {
  constexpr std::array kOrder{1, 0, 2, 4, 3, 5, 8, 6, 7};
  Scene scene = cell_scene(kCell, *scenes::layers().materials);
  Random random(3);
  // On the subpixel grid, so that every cell snaps alike.
  const auto point = [&](double left, double right, double top, double bottom) {
    const double x = std::round(random.between(left, right) * 4) / 4;
    return Point{x, std::round(random.between(top, bottom) * 4) / 4};
  };
  for (const int layer : kOrder) {
    const Point first = point(1, 24, 1, 44);
    const Point second = point(58, 82, 1, 44);
    // Halving a depth, as a draw with depth output does, lands between two others.
    scene.objects.push_back({FlatMesh(kCell).triangle(first, second, point(1, 82, 58, 78),
                                                      0.38 + 0.06 * layer, layer)});
  }
  return scene;
}

void vary_state(Plan& plan) {
  size_t count = 0;
  for (Draw* draw : plan.passes()[0]->steps[0].draws()) {
    const auto [p, q, r] = draw->mesh->project_triangle(0, plan.images[0].size);
    const bool faces_front = twice_the_area(p.at, q.at, r.at) < 0;
    if (count % 3 == 1) draw->cull = faces_front ? Cull::back : Cull::front;
    if (count++ % 3 == 2) draw->depth.test = Compare::less_or_equal;
  }
}

}  // namespace tileproof::phone
