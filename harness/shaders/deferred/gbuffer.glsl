// What every program of the deferred renderer starts with.
#include "common/precision.glsl"
#include "common/slots.glsl"
#include "common/draw.glsl"

// What lighting knows of a surface, whatever the layout.
struct Material {
  real3 albedo;
  uint class_id;
  real3 normal;
  real smoothness;
  real metallic;
  real translucency;
  real anisotropy;
  real occlusion;
  real shadow;
  real3 specular;
  real3 emissive;
  float depth;
};

// A material is FIELD_COUNT entries, one for each field in the layout's order: an integer in x, or
// the bits of up to four floats.
layout(std430, binding = 0) readonly buffer Materials { uvec4 material_words[]; };

// The generated file defines:
//   FIELD_COUNT, struct Fields (a member for each field), struct GBuffer (members slot1, slot2…)
//   LIGHT_FROM_GEOMETRY(GBuffer), and HAS_EMISSIVE and HAS_DEPTH if a field has that role
//   Fields load_fields(uint first_word, real3 mesh_normal)
//   GBuffer pack_gbuffer(Fields), GBuffer pack_after_ambient(Fields, real shadow)
//   Fields unpack_gbuffer(GBuffer)
//   Fields mix_decal_fields(Fields below, Fields decal, real opacity)
//   Material material_of(Fields)
//   vec4 field_value(Fields, uint index)
//   vec4 own_round_trip(Fields, uint index, bool repacks), for a layout with custom fields
#include "layout.glsl"

#define READ_SLOT(n, type) stored.slot##n = READ(n);
GBuffer read_gbuffer() {
  GBuffer stored;
  EACH_INPUT(READ_SLOT)
  return stored;
}

// Writes the draw's channels from `changed`, and the others back as they were read.
#define REWRITE_SLOT(n, type) \
  output##n = mix(stored.slot##n, changed.slot##n, CHANNELS_OF(draw.channels, n));
