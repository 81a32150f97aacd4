#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/checks.h"

namespace tileproof {

// One number at each sample that is compared and named on its own: a channel, or a packed field.
struct Lane {
  struct Part {
    int image = 0;  // Among those that are compared together.
    int channel = 0;
    int shift = 0;
    int bits = 0;
  };

  struct Condition {
    std::vector<Part> parts;
    Match match;
  };

  std::string name;
  LaneKind kind = LaneKind::channel;
  std::vector<Part> parts;  // Least significant first.
  Channel channel;          // How the number is ordered and read.
  std::string whole;        // The field or the view that it is part of.
  bool is_field = false;
  std::vector<std::string> labels;
  std::vector<Condition> when;

  // `codes_of` gives the channels of an image at the sample in question.
  template <class CodesOf>
  uint32_t code(CodesOf codes_of) const {
    return join(parts, codes_of);
  }

  template <class CodesOf>
  bool is_held(CodesOf codes_of) const {
    return std::ranges::all_of(
        when, [&](const Condition& each) { return each.match.holds(join(each.parts, codes_of)); });
  }

  template <class CodesOf>
  static uint32_t join(const std::vector<Part>& parts, CodesOf codes_of) {
    uint32_t joined = 0;
    int position = 0;
    for (const Part& part : parts) {
      joined |= ((codes_of(part.image)[part.channel] >> part.shift) & all_ones(part.bits))
                << position;
      position += part.bits;
    }
    return joined;
  }

  // Floats by their value, and all else by its code.
  double number(uint32_t code) const;
  std::string describe(uint32_t code) const;
};

// Images that are compared together, wherever each is kept.
using Images = std::vector<const Image*>;

// A lane for each channel of a format, named after a view.
void add_channels(const std::string& name, Format format, int image, std::vector<Lane>& lanes);
// Everything that these planes hold after a step or operation, the most telling first.
std::vector<Lane> lanes_of(const Plan& plan, const Checks& checks, std::span<const int> planes,
                           const std::string& step);
// The lanes of one field that lie within these planes, whenever their bits hold it.
std::vector<Lane> lanes_of_field(const Plan& plan, const Checks& checks,
                                 std::span<const int> planes, const std::string& field);
// For each plane of the plan, the channels that hold packed bits.
std::vector<uint8_t> packed_channels(const Plan& plan, const Checks& checks);

}  // namespace tileproof
