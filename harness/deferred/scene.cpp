#include "deferred/scene.h"

#include <bit>

#include "base/random.h"
#include "plan/shapes.h"

namespace tileproof {
namespace {

// Half precision can hold it.
constexpr double kLargestInScenes = 4096;

bool is_light(const Field& field) {
  return field.role == Role::emissive || field.lies_in(kInLighting);
}

// Half of the materials meet a condition on it, however few values do.
uint32_t seeded_integer(const Packing& packing, const Field& field, Random& random) {
  uint32_t code = random.next();
  std::vector<const Match*> matches;
  for (const Field& other : packing.fields) {
    for (const Field::Condition& each : other.when) {
      if (&packing.fields[each.field] == &field) matches.push_back(&each.match);
    }
  }
  if (!matches.empty() && random.next() % 2)
    code = matching(*matches[random.next() % matches.size()], code);
  return code & all_ones(field.components[0].bits);
}

FieldValue seeded_numbers(double least, double greatest, Random& random) {
  FieldValue value;
  for (double& number : value) number = random.between(least, greatest);
  return value;
}

FieldValue value_for(const Packing& packing, const Field& field, const Material& material,
                     uint32_t class_id, Random& random) {
  // Mostly dim, so that it hides no other light.
  if (is_light(field)) return seeded_numbers(0, random.next() % 8 == 0 ? 3 : 0.125, random);
  switch (field.role_for(class_id)) {
    case Role::albedo: return {material.albedo[0], material.albedo[1], material.albedo[2]};
    case Role::class_id: return {static_cast<double>(class_id)};
    case Role::normal: return {material.normal[0], material.normal[1], material.normal[2]};
    case Role::smoothness: return {material.smoothness};
    case Role::roughness: return {1 - material.smoothness};
    case Role::metallic: return {material.metallic};
    case Role::translucency: return {material.translucency};
    case Role::anisotropy: return {material.anisotropy};
    case Role::occlusion: return {material.occlusion};
    case Role::specular: return seeded_numbers(0.02, 0.5, random);
    case Role::depth: return {};
    default: break;
  }
  if (field.is_integer()) return {static_cast<double>(seeded_integer(packing, field, random))};
  if (!field.class_roles.empty()) return {material.unused};
  if (field.is_normal()) return {random.between(-1, 1), random.between(-1, 1), 1};
  const auto [least, greatest] = field.range;
  return seeded_numbers(std::max(least, -kLargestInScenes),
                        std::min(greatest, std::max(least, 0.0) + kLargestInScenes), random);
}

}  // namespace

Scene scene_of_cells(std::vector<Material> materials, int columns, Size cell) {
  const auto count = static_cast<int>(materials.size());
  const Size size{columns * cell.width, (count + columns - 1) / columns * cell.height};
  return {.size = size,
          .objects = {{FlatMesh(size).grid(cell, count, 0.5)}},
          .materials = std::move(materials)};
}

uint32_t class_of(const Packing& packing, const Material& material) {
  const Field* field = packing.field_with(Role::class_id);
  if (!field) return 0;
  const uint32_t given =
      material.fields.empty()
          ? material.class_id
          : static_cast<uint32_t>(material.fields[field - packing.fields.data()][0]);
  return given & all_ones(field->components[0].bits);
}

uint32_t matching(const Match& match, uint32_t code) {
  if (!match.excludes) return (code & ~match.mask) | match.values[code % match.values.size()];
  const uint32_t step = match.mask & -match.mask;
  for (size_t tries = 0; tries < match.values.size() && !match.holds(code); ++tries)
    code = (code & ~match.mask) | ((code + step) & match.mask);
  return code;
}

void add_entries(const Packing& packing, const Material& material, std::vector<Codes>& entries) {
  const uint32_t class_id = class_of(packing, material);
  Random random(static_cast<uint32_t>(entries.size() / packing.fields.size()));
  for (size_t f = 0; f < packing.fields.size(); ++f) {
    const Field& field = packing.fields[f];
    const FieldValue value = material.fields.empty()
                                 ? value_for(packing, field, material, class_id, random)
                                 : material.fields[f];
    const bool stays_in_range = !field.clamped && field.role != Role::depth;
    Codes& entry = entries.emplace_back();
    for (size_t c = 0; c < entry.size(); ++c) {
      const double number =
          stays_in_range ? std::clamp(value[c], field.range[0], field.range[1]) : value[c];
      entry[c] = field.is_integer() ? static_cast<uint32_t>(number)
                                    : std::bit_cast<uint32_t>(static_cast<float>(number));
    }
  }
}

}  // namespace tileproof
