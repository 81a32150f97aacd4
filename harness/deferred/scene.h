#pragma once

#include "plan/draw.h"
#include "plan/image.h"

// What a deferred frame shows.
namespace tileproof {

// A field's value: an integer in the first entry, components, or a normal's direction. One
// with the role depth holds what is added to the fragment's.
using FieldValue = Vec4;

struct Material {
  Vec3 albedo{0.5, 0.5, 0.5};
  uint32_t class_id = kLit;
  Vec3 normal{};  // Added to the mesh's.
  double smoothness = 0.5;
  double metallic = 0;
  double translucency = 0;
  double anisotropy = 0;
  double occlusion = 1;
  double unused = 0.75;  // Stored where the class gives a field no meaning.
  // By field, in place of all the above. Otherwise a field with no role gets a seeded value.
  std::vector<FieldValue> fields;
};

struct Object {
  Shared<Mesh> mesh;
  Effect effect = Effect::none;
};

struct Light {
  Vec3 direction{-0.5, 0.6, 0.62};  // Towards the light.
  double intensity = 2;
  std::optional<Rect> area;
};

// The ambient program's constant `shadow`. A sweep goes through values that need rounding, and
// a wide one through some that need clamping too.
enum class Shadow { none = 0, bars = 1, sweep = 2, wide_sweep = 4 };

struct Scene {
  Size size;
  std::vector<Object> objects;
  Shared<std::vector<Material>> materials;
  std::vector<Light> lights{{}};
  double ambient = 0.5;
  Shadow shadow = Shadow::bars;
  Vec3 view{0, 0, 1};  // Towards the eye, from the centre of the picture.
  double spread = 0;   // How far that direction turns from one pixel to the next.
  std::array<float, 2> depth_to_distance{4, 1.25};
};

// One flat cell for each material, row by row.
Scene scene_of_cells(std::vector<Material> materials, int columns, Size cell = {1, 1});

// As far as the packing has room for it.
uint32_t class_of(const Packing& packing, const Material& material);
// A value of an integer for which a condition on it holds, made from another.
uint32_t matching(const Match& match, uint32_t code);
// Adds a material as the programs' buffer holds it: an entry for each field.
void add_entries(const Packing& packing, const Material& material, std::vector<Codes>& entries);

}  // namespace tileproof
