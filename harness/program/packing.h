#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.h"
#include "plan/format.h"

// How fields lie in a G-buffer's attachments: what a deferred program's meaning depends on.
namespace tileproof {

enum class Encoding { integer, flags, unorm, octahedral, normal, normal_xy, floating, rgb9e5 };
TILEPROOF_ENUM(CurveKind, gamma, log, srgb)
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
  shadow,
  roughness,
  specular,
  emissive,
  depth
};

// The classes that lighting tells apart.
enum MaterialClass : uint32_t { kLit, kTerrain, kPlant, kCharacter, kSkin, kHair };

// In place of the number of an attachment of the G-buffer.
inline constexpr int kInLighting = -1;
inline constexpr int kInStencil = -2;

struct Slice {
  int attachment = 0;
  int channel = 0;
  int shift = 0;
  int bits = 0;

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

// A share c of the range is stored as c^(1/gamma), as log(1 + k c) / log(1 + k), or by sRGB.
struct Curve {
  CurveKind kind = CurveKind::gamma;
  double parameter = 1;

  bool operator==(const Curve&) const = default;
};

// A code is floor(c * scale + bias).
struct RoundingRule {
  double bias = 0;
  std::optional<double> scale;  // Or else the highest code.

  bool operator==(const RoundingRule&) const = default;
};

// Some bits of an integer have one of these values, or none of them.
struct Match {
  uint32_t mask = 0;
  std::vector<uint32_t> values;
  bool excludes = false;

  bool holds(uint32_t code) const {
    return (std::ranges::count(values, code & mask) > 0) != excludes;
  }
  bool operator==(const Match&) const = default;
};

// What the engine's functions make of a field that is their own business.
struct OwnValue {
  int size = 1;
  bool is_direction = false;
  std::array<double, 2> range{0, 1};
  double error = 0;  // In degrees for a direction.
  double relative_error = 0;

  bool operator==(const OwnValue&) const = default;
};

struct Field {
  struct Condition {
    int field = 0;
    Match match;

    bool operator==(const Condition&) const = default;
  };

  std::string name;
  Encoding encoding = Encoding::unorm;
  std::vector<Component> components;
  Role role = Role::none;
  std::map<uint32_t, Role> class_roles;
  Stage written = Stage::geometry;
  Stage last_read = Stage::main_light;
  bool decals = false;
  bool is_signed = false;
  std::array<double, 2> range{0, 1};
  bool clamped = true;  // Or else it is never given a value outside its range.
  std::optional<Curve> curve;
  std::optional<RoundingRule> rounding;  // Or else to the nearest code.
  std::vector<Condition> when;           // Its bits hold it only where all of these hold.
  bool copied_to_depth = false;
  bool is_wide = false;  // Half precision cannot hold it, so it has 32 bits under every precision.
  // Frames then carry arbitrary bits in its place, which the other members describe.
  std::optional<OwnValue> own;

  bool is_integer() const { return encoding == Encoding::integer || encoding == Encoding::flags; }
  bool is_normal() const {
    return encoding == Encoding::octahedral || encoding == Encoding::normal ||
           encoding == Encoding::normal_xy;
  }
  // How many numbers its value has.
  size_t size() const {
    return is_normal() || encoding == Encoding::rgb9e5 ? 3 : components.size();
  }
  bool has_unit_range() const { return range[0] == 0 && range[1] == 1; }
  bool lies_in(int attachment) const { return components[0].slices[0].attachment == attachment; }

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
  int lighting_location = 0;

  // The output location and input index of an attachment, or of the lighting target.
  int slot_of(int attachment) const {
    return attachment == kInLighting ? lighting_location
                                     : attachment + (attachment >= lighting_location);
  }

  // Shaders see the lighting target as floats, whatever its format.
  const Channel& channel_of(const Slice& slice) const {
    const Format format = slice.attachment == kInLighting  ? Format::R32G32B32A32_SFLOAT
                          : slice.attachment == kInStencil ? Format::R8_UINT
                                                           : attachments[slice.attachment].format;
    return info(format).channels[slice.channel];
  }

  // Null if the class is elsewhere.
  const Slice* class_in_stencil() const {
    const Field* field = field_with(Role::class_id);
    return field && field->lies_in(kInStencil) ? field->components[0].slices.data() : nullptr;
  }

  const Field* field_with(Role wanted) const {
    for (const Field& field : fields) {
      if (field.role == wanted) return &field;
    }
    return nullptr;
  }

  // The G-buffer's channels that hold bits of a chosen field, four bits for each slot.
  template <class Predicate>
  uint32_t channels_holding(Predicate is_chosen) const {
    uint32_t channels = 0;
    for (const Field& field : fields) {
      for (const Component& component : field.components) {
        if (!is_chosen(field, component)) continue;
        for (const Slice& slice : component.slices) {
          if (slice.attachment >= 0)
            channels |= 1U << (4 * slot_of(slice.attachment) + slice.channel);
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
void transfer_members(Archive& archive, Match& match);

}  // namespace tileproof
