#include "shaders/probe/levels.h"

#include "plan/levels.h"
#include "plan/repetition.h"
#include "plan/validate.h"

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

}  // namespace

LevelShader::LevelShader(const DrawUse& use)
    : seed_(use.integer("seed")),
      narrow_channels_(use.integer("narrow_channels")),
      integer_step_(use.integer("integer_step")) {
  use.require(integer_step_ > 0, "an integer_step above 0");
  const std::string period(kPeriodConstant);
  const float width = use.real(period, 0);
  const float height = use.real(period, 1);
  const auto is_side = [](float side) {
    return side >= 1 && side <= limits::kSide && side == std::floor(side);
  };
  use.require((width == 0 && height == 0) || (is_side(width) && is_side(height)),
              "a period of whole pixels, or of 0 by 0");
  period_ = {static_cast<int>(width), static_cast<int>(height)};
  for (const int view : use.step.outputs) {
    use.require(view != kUnused, "a view at each location");
    const Format format = use.plan.format_of(view);
    use.require(!info(format).is_integer() || integer_step_ <= integer_step(format),
                "an integer_step that fits its outputs seven times");
  }
}

uint32_t LevelShader::pattern(const Fragment& fragment, uint32_t material, size_t location) const {
  const auto stream = static_cast<uint32_t>((seed_ + material) * 16 + location);
  return scramble(fragment.x + fragment.y * 4099U + stream * 0x9e3779b1U);
}

void LevelShader::write_levels(const Fragment& fragment, size_t location, uint32_t bits,
                               Outputs& outputs) const {
  const FormatInfo& format = *fragment.wiring.outputs[location].format;
  const uint8_t narrow = channels_in_slot(narrow_channels_, location);
  for (int c = 0; c < 4; ++c, bits >>= 3) {
    const uint32_t level = (narrow >> c) & 1 ? (bits & 1) * kTopLevel : bits & kTopLevel;
    outputs[c] =
        format.is_integer() ? exact_code(format, c, level * integer_step_) : kLevels[level];
  }
}

uint32_t LevelShader::floor_of(const Real& x, const Fragment& fragment) {
  constexpr double kMost = 16;
  fragment.is_undefined |= !(x.low > -1 && x.high < kMost + 1);
  const auto floor = [&](double v) {
    return static_cast<uint32_t>(v > 0 ? std::min(v, kMost) : 0);
  };
  uint32_t result = floor(x.low);
  while (result < floor(x.high) && fragment.choices.choose(result < floor(x.value))) ++result;
  return result;
}

uint32_t LevelShader::read_levels(const Fragment& fragment, int input) const {
  const bool is_integer = fragment.wiring.inputs[input].format->is_integer();
  uint32_t bits = 0;
  for (int c = 0; c < 4; ++c) {
    const Real stored = fragment.input(input, c);
    const uint32_t level = is_integer ? static_cast<uint32_t>(stored.value) / integer_step_
                                      : floor_of(stored * kTopLevel + 0.5, fragment);
    bits += level << (3 * c);
  }
  return bits;
}

}  // namespace tileproof::reference
