#include "deferred/scene.h"

#include <bit>

#include "base/random.h"

namespace tileproof {
namespace {

FieldValue value_for(const Field& field, const Material& material, uint32_t class_id,
                     Random& random) {
  switch (field.role_for(class_id)) {
    case Role::albedo: return {material.albedo[0], material.albedo[1], material.albedo[2]};
    case Role::class_id: return {static_cast<double>(class_id)};
    case Role::normal: return {material.normal[0], material.normal[1], material.normal[2]};
    case Role::smoothness: return {material.smoothness};
    case Role::metallic: return {material.metallic};
    case Role::translucency: return {material.translucency};
    case Role::anisotropy: return {material.anisotropy};
    case Role::occlusion: return {material.occlusion};
    default: break;
  }
  if (field.is_integer()) {
    return {static_cast<double>(random.next() & all_ones(field.components[0].bits))};
  }
  if (!field.class_roles.empty()) return {material.unused};
  if (field.is_normal()) return {random.between(-1, 1), random.between(-1, 1), 1};
  return {random.between(0, 1), random.between(0, 1), random.between(0, 1), random.between(0, 1)};
}

}  // namespace

void add_entries(const Packing& packing, const Material& material, std::vector<Codes>& entries) {
  const Field* class_field = packing.field_with(Role::class_id);
  const uint32_t class_id =
      class_field ? material.class_id & all_ones(class_field->components[0].bits) : 0;
  Random random(static_cast<uint32_t>(entries.size() / packing.fields.size()));
  for (size_t f = 0; f < packing.fields.size(); ++f) {
    const Field& field = packing.fields[f];
    const FieldValue value =
        material.fields.empty() ? value_for(field, material, class_id, random) : material.fields[f];
    Codes& entry = entries.emplace_back();
    for (size_t c = 0; c < entry.size(); ++c) {
      entry[c] = field.is_integer() ? static_cast<uint32_t>(value[c])
                                    : std::bit_cast<uint32_t>(static_cast<float>(value[c]));
    }
  }
}

}  // namespace tileproof
