#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace tileproof {

// One number at each sample that is compared and named on its own: a channel, or a packed field.
struct Lane {
  enum class Kind { integer, packed, channel };
  struct Part {
    int image = 0;
    int channel = 0;
    int shift = 0;
    int bits = 0;
  };

  std::string name;
  Kind kind = Kind::channel;
  std::vector<Part> parts;  // Least significant first.
  Channel channel;          // How the number is ordered and read.
  std::string field;        // The layout's field that it is part of, if any.
  std::vector<std::string> labels;

  // `codes_of` gives the channels of an image at the sample in question.
  template <class CodesOf>
  uint32_t code(CodesOf codes_of) const {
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

// Everything that a plan's attachments hold after a stage, the most telling first.
std::vector<Lane> lanes_of(const Plan& plan, Stage stage);
// The channels of a lone image.
std::vector<Lane> channel_lanes(const std::string& name, Format format, int image = 0);
// Those lanes that lie wholly in one image, for that image alone.
std::vector<Lane> lanes_in(std::vector<Lane> lanes, int image);

}  // namespace tileproof
