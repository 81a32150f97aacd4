#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/format.h"

namespace tileproof {

enum class Precision { highp, mediump, float16 };
inline constexpr std::array<std::string_view, 3> kPrecisionNames{"highp", "mediump", "float16"};

enum class Encoding { integer, flags, unorm, octahedral, normal, normal_xy };
enum class Stage { geometry, decals, ambient, main_light, after };

// What lighting takes a field for.
enum class Role {
  none,
  albedo,
  class_id,
  normal,
  smoothness,
  metallic,
  translucency,
  anisotropy,
  occlusion,
  shadow
};

struct Slice {
  int attachment = 0;
  int channel = 0;
  int shift = 0;
  int bits = 0;

  // Slot 0 is the lighting target, and the G-buffer follows it.
  int slot() const { return attachment + 1; }
};

// One stored number of a field.
struct Component {
  std::vector<Slice> slices;  // Least significant first.
  int bits = 0;
  // It fills a channel and the hardware rounds it; otherwise the shader packs its bits.
  bool is_whole_channel = false;
};

struct Field {
  std::string name;
  Encoding encoding = Encoding::unorm;
  std::vector<Component> components;
  Role role = Role::none;
  std::map<uint32_t, Role> class_roles;
  Stage written = Stage::geometry;
  Stage last_read = Stage::main_light;
  bool decals = false;

  bool is_integer() const { return encoding <= Encoding::flags; }
  bool is_normal() const { return encoding >= Encoding::octahedral; }
  Role role_for(uint32_t class_id) const {
    const auto found = class_roles.find(class_id);
    return found == class_roles.end() ? role : found->second;
  }
  // Whether its bits hold it once a stage has finished.
  bool is_held_after(Stage stage) const {
    return stage < Stage::ambient ? written == Stage::geometry : last_read > Stage::ambient;
  }
};

using ShaderSet = std::map<std::string, std::span<const uint32_t>, std::less<>>;

// A G-buffer layout, with the shaders generated from it.
struct Layout {
  struct Target {
    std::string name;
    Format format = Format::R8G8B8A8_UNORM;
    bool stored = false;
  };

  std::string name;
  std::string hash;
  bool engine_functions = false;
  std::vector<int> samples;
  std::vector<Precision> precisions;
  std::vector<std::string> classes;
  Format lighting_format = Format::R16G16B16A16_SFLOAT;
  std::optional<Format> depth_format;
  bool position_from_depth = false;
  std::vector<Target> attachments;
  std::vector<Field> fields;
  ShaderSet shaders;

  const Channel& channel_of(const Slice& slice) const {
    return info(attachments[slice.attachment].format).channels[slice.channel];
  }

  const Field* field_with(Role wanted) const {
    for (const Field& field : fields) {
      if (field.role == wanted) return &field;
    }
    return nullptr;
  }

  // The channels that hold bits of a chosen field, four bits for each slot.
  template <class Predicate>
  uint32_t channels_holding(Predicate is_chosen) const {
    uint32_t channels = 0;
    for (const Field& field : fields) {
      for (const Component& component : field.components) {
        if (!is_chosen(field, component)) continue;
        for (const Slice& slice : component.slices) {
          channels |= 1U << (4 * slice.slot() + slice.channel);
        }
      }
    }
    return channels;
  }

  uint32_t packed_channels() const {
    return channels_holding(
        [](const Field&, const Component& component) { return !component.is_whole_channel; });
  }
};

constexpr uint8_t channels_in_slot(uint32_t channels, size_t slot) {
  return (channels >> (4 * slot)) & 15;
}

}  // namespace tileproof
