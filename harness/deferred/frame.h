#pragma once

#include "plan/plan.h"

// A deferred frame as an engine thinks of it: geometry, decals, ambient light, main light.
namespace tileproof {

enum MaterialClass : uint32_t { kLit, kTerrain, kPlant, kCharacter, kSkin, kHair };

// A field's value: an integer in the first entry, unorm components, or a normal's direction.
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

struct Scene {
  Size size;
  std::vector<Object> objects;
  Shared<std::vector<Material>> materials;
  std::vector<Light> lights{{}};
  double ambient = 0.5;
  bool shadows = true;
  Vec3 view{0, 0, 1};  // Towards the eye, from the centre of the picture.
  double spread = 0;   // How far that direction turns from one pixel to the next.
  std::array<float, 2> depth_to_distance{4, 1.25};
};

enum class DecalMethod {
  write_mask,
  zero_one,     // Alpha is written, with the factors ZERO and ONE.
  fetch,        // The shader reads the G-buffer and mixes by hand.
  plain_alpha,  // The mistake: alpha is blended like colour.
};

struct Decal {
  Rect area;
  Material material{.albedo = {1, 0.1, 0.1}, .normal = {0, 0, 1}, .smoothness = 0.25};
  double opacity = 0.5;
  DecalMethod method = DecalMethod::write_mask;
  double depth = 0.125;
  bool colour_only = true;  // Or every field that the layout lets decals change.
  bool writes_depth = false;
};

struct Frame {
  const Layout* layout = nullptr;
  Scene scene;
  std::vector<Decal> decals;
  std::optional<Precision> precision;  // The layout's own if not given.
  VertexStage vertex_stage = VertexStage::highp;
  int samples = 1;
  Resolve resolve = Resolve::none;  // Of the lighting target.
  bool transient = false;           // Everything that the layout does not store.
  std::optional<Format> depth_format;
  bool stencil_masked = false;  // Lighting finds surfaces by stencil instead of depth.
  bool position_from_depth = false;
  std::optional<Split> split;  // Gives each stage a pass of its own.
  // Replaces lighting by a picture of this field, as the lighting shader decodes it.
  std::optional<size_t> decoded_field;
};

inline constexpr int kLighting = 0;  // The lighting target's index among a plan's attachments.

Plan plan_of(const Frame& frame);
// The values that a material gives to each field of a layout.
std::vector<FieldValue> field_values(const Layout& layout, const Material& material, uint32_t seed);
// The channels that the blender may change for a decal, four bits for each slot.
uint32_t blendable_decal_channels(const Layout& layout, bool colour_only);

}  // namespace tileproof
