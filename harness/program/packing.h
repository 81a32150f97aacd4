#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/names.h"
#include "plan/format.h"

// How fields lie in a G-buffer's attachments: what a deferred program's meaning depends on.
namespace tileproof {

TILEPROOF_ENUM(Encoding, integer, flags, unorm, octahedral, normal, normal_xy)
// In the order of a frame.
TILEPROOF_ENUM(Stage, geometry, decals, ambient, main_light, after)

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

// The classes that lighting tells apart.
enum MaterialClass : uint32_t { kLit, kTerrain, kPlant, kCharacter, kSkin, kHair };

struct Slice {
  int attachment = 0;
  int channel = 0;
  int shift = 0;
  int bits = 0;

  // Its output location and input index. Slot 0 is the lighting target.
  int slot() const { return attachment + 1; }
  bool operator==(const Slice&) const = default;
};

// One stored number of a field.
struct Component {
  std::vector<Slice> slices;  // Least significant first.
  int bits = 0;
  // It fills a channel and the hardware rounds it; otherwise the shader packs its bits.
  bool is_whole_channel = false;

  bool operator==(const Component&) const = default;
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

  bool is_integer() const { return encoding == Encoding::integer || encoding == Encoding::flags; }
  bool is_normal() const { return !is_integer() && encoding != Encoding::unorm; }

  Role role_for(uint32_t class_id) const {
    const auto found = class_roles.find(class_id);
    return found == class_roles.end() ? role : found->second;
  }

  // Whether its bits hold it once a stage has finished.
  bool is_held_after(Stage stage) const {
    return stage < Stage::ambient ? written == Stage::geometry : last_read > Stage::ambient;
  }

  bool operator==(const Field&) const = default;
};

struct Packing {
  struct Target {
    std::string name;
    Format format = Format::R8G8B8A8_UNORM;
    bool stored = false;

    bool operator==(const Target&) const = default;
  };

  std::vector<Target> attachments;
  std::vector<Field> fields;
  bool engine_functions = false;  // The shaders pack and unpack with the engine's own code.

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

  bool operator==(const Packing&) const = default;
};

constexpr uint8_t channels_in_slot(uint32_t channels, size_t slot) {
  return (channels >> (4 * slot)) & 15;
}

// A layout's description goes on from these members. Reading refuses an unsound packing.
void transfer_members(Archive& archive, Packing& packing);
void transfer(Archive& archive, Packing& packing);

}  // namespace tileproof
