#pragma once

#include <algorithm>

#include "plan/claims.h"

// What a frame is judged by, beside the reference's ranges. It names the plan's views and steps.
namespace tileproof {

// `integer` is compared exactly, `packed` is bits that a shader rounded, and `channel` a whole one.
// A wrong lane of an earlier kind says more.
TILEPROOF_ENUM(LaneKind, integer, packed, channel)

// One number of a field, wherever its bits lie.
struct FieldLane {
  struct Part {
    int view = 0;
    int channel = 0;
    int shift = 0;
    int bits = 0;

    bool operator==(const Part&) const = default;
  };

  struct Condition {
    std::vector<Part> parts;  // Of an integer.
    Match match;

    bool operator==(const Condition&) const = default;
  };

  std::string field;
  std::string component;  // Such as "x", if the field has several.
  LaneKind kind = LaneKind::channel;
  std::vector<Part> parts;          // Least significant first.
  std::vector<std::string> labels;  // Names of the values 0, 1, 2…
  std::string from;                 // The step that writes it, if its bits held another before.
  std::string until;                // The step that gives its bits to another.
  std::vector<Condition> when;      // Its bits hold it only at samples where all of these hold.

  bool operator==(const FieldLane&) const = default;
};

// A view that gets another's texels, and so its fields.
struct Likeness {
  int view = 0;
  int original = 0;

  bool operator==(const Likeness&) const = default;
};

// A claim that must fail, because its frame has this mistake in it.
struct Control {
  std::string mistake;
  std::string field;  // The one that must be seen to be wrong; any if empty.

  bool operator==(const Control&) const = default;
};

struct Check {
  Claim claim;
  std::optional<Control> control;

  bool operator==(const Check&) const = default;
};

struct Checks {
  // False for a frame that only its claims can judge.
  bool against_reference = true;
  // The device's images are fetched after these steps, and later ones are judged from those.
  std::vector<std::string> checkpoints;
  std::vector<FieldLane> lanes;
  std::vector<int> packed_views;  // Only their fields are compared, and not their spare bits.
  std::vector<Likeness> likenesses;
  int light = kUnused;  // The view that holds light, which pictures show and claims look at.
  // Rendered as 32-bit floats and rounded on the host, to see a shader's output before storage.
  std::vector<int> before_storage;
  // On `sampled`, steps read textures, which hold nothing more precisely than their format does.
  bool after_storage = false;
  std::vector<Check> claims;

  template <class Kind>
  bool has() const {
    return std::ranges::any_of(
        claims, [](const Check& each) { return std::holds_alternative<Kind>(each.claim); });
  }

  bool operator==(const Checks&) const = default;
};

}  // namespace tileproof
