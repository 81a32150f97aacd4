// The probes' fragment programs.
#include "plan/levels.h"
#include "reference/fragment.h"

namespace tileproof::reference {
namespace {

const std::array<Real, kTopLevel + 1> kLevels = [] {
  std::array<Real, kTopLevel + 1> levels;
  for (uint32_t level = 0; level < kTopLevel; ++level) {
    levels[level] = Real(level, 0, kSingleUlp) / kTopLevel;
  }
  levels.back() = 1;
  return levels;
}();

uint32_t pattern(const Fragment& fragment, uint32_t seed, size_t location) {
  const auto stream = static_cast<uint32_t>(seed * 16 + location);
  return scramble(fragment.x + fragment.y * 4099U + stream * 0x9e3779b1U);
}

uint32_t triangle_seed(const Fragment& fragment) {
  return fragment.draw.constants.seed + fragment.triangle.material();
}

Output integer(const FormatInfo& format, int c, uint32_t value) {
  return c < format.channel_count ? Output(format.channels[c], value, value, value) : Output();
}

void write_levels(const Fragment& fragment, size_t location, uint32_t bits, Outputs& outputs) {
  const Constants& constants = fragment.draw.constants;
  const FormatInfo& format = fragment.format(fragment.step.outputs[location]);
  const uint8_t narrow = channels_in_slot(constants.channels, location);
  for (int c = 0; c < 4; ++c, bits >>= 3) {
    const uint32_t level = (narrow >> c) & 1 ? (bits & 1) * kTopLevel : bits & kTopLevel;
    outputs[c] =
        format.is_integer() ? integer(format, c, level * constants.integer_step) : kLevels[level];
  }
}

// Floors a value that the plan keeps clear of whole numbers; where it is not, tries each.
uint32_t floor_of(const Real& x, Choices& choices) {
  const auto floor = [](double v) { return static_cast<uint32_t>(std::clamp(v, 0.0, 16.0)); };
  uint32_t result = floor(x.low);
  while (result < floor(x.high) && choices.choose(result < floor(x.value))) ++result;
  return result;
}

uint32_t read_levels(const Fragment& fragment, int attachment) {
  const bool is_integer = fragment.format(attachment).is_integer();
  uint32_t bits = 0;
  for (int c = 0; c < 4; ++c) {
    const Real stored = fragment.stored(attachment, c);
    const uint32_t level =
        is_integer ? static_cast<uint32_t>(stored.value) / fragment.draw.constants.integer_step
                   : floor_of(stored * kTopLevel + 0.5, fragment.choices);
    bits += level << (3 * c);
  }
  return bits;
}

void paint(const Fragment& fragment, ShaderOutputs& outputs) {
  for (size_t location = 0; location < fragment.step.outputs.size(); ++location) {
    const uint32_t bits = pattern(fragment, triangle_seed(fragment), location);
    if (!(fragment.draw.constants.flags & kBetweenLevels) ||
        fragment.format(fragment.step.outputs[location]).is_integer()) {
      write_levels(fragment, location, bits, outputs[location]);
      continue;
    }
    const uint32_t more = scramble(bits);
    const Codes numerators{bits & 0xffff, bits >> 16, more & 0xffff, more >> 16};
    for (int c = 0; c < 4; ++c) outputs[location][c] = Real(numerators[c], 0, kSingleUlp) / 65536;
  }
}

void fold(const Fragment& fragment, ShaderOutputs& outputs) {
  for (size_t location = 0; location < fragment.step.outputs.size(); ++location) {
    const uint32_t before = read_levels(fragment, fragment.step.inputs[location]);
    write_levels(fragment, location,
                 scramble(pattern(fragment, triangle_seed(fragment), location) + before),
                 outputs[location]);
  }
}

void gather(const Fragment& fragment, ShaderOutputs& outputs) {
  uint32_t sum = pattern(fragment, fragment.draw.constants.seed, 0);
  for (const int input : fragment.step.inputs) {
    if (input != kUnused) sum = scramble(sum + read_levels(fragment, input));
  }
  if (fragment.step.reads_depth) {
    const Real depth = fragment.stored(fragment.depth_attachment, 0);
    sum = scramble(sum + floor_of(min(depth * 16, 15.5), fragment.choices));
  }
  write_levels(fragment, 0, sum, outputs[0]);
}

void copy(const Fragment& fragment, ShaderOutputs& outputs) {
  for (int c = 0; c < 4; ++c) {
    outputs[0][c] = fragment.step.reads_depth ? fragment.stored(fragment.depth_attachment, 0)
                                              : fragment.stored(fragment.step.inputs[1], c);
  }
}

void unpack(const Fragment& fragment, ShaderOutputs& outputs) {
  const Codes& bytes = fragment.texels[fragment.step.inputs[1]].ideal;
  for (int c = 0; c < 4; ++c) {
    const uint32_t swapped = bytes[c] / 32 + bytes[c] % 32 * 8;
    outputs[0][c] = integer(fragment.format(fragment.step.outputs[0]), c, swapped ^ c);
  }
}

}  // namespace

void shade_probe(const Fragment& fragment, ShaderOutputs& outputs) {
  switch (fragment.draw.program) {
    case Program::paint: return paint(fragment, outputs);
    case Program::fold: return fold(fragment, outputs);
    case Program::gather: return gather(fragment, outputs);
    case Program::copy: return copy(fragment, outputs);
    default: return unpack(fragment, outputs);
  }
}

Real probe_depth_output(const Fragment& fragment) {
  const uint32_t bin = pattern(fragment, triangle_seed(fragment), 8) % 7 * 2 + 1;
  return Real(bin + 0.5, 0, kSingleUlp) / 16;
}

}  // namespace tileproof::reference
