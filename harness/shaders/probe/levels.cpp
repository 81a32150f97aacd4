#include "shaders/probe/levels.h"

#include "plan/levels.h"
#include "plan/validate.h"
#include "program/probes.h"

namespace tileproof::reference {
namespace {

constexpr uint32_t kLevelCount = kTopLevel + 1;

Real scaled_to_level(const Real& stored) { return stored * kTopLevel + 0.5; }

// What becomes of the levels in one channel of a format. Probes spend most of their time on this,
// so it is worked out once.
class ChannelLevels {
 public:
  ChannelLevels() = default;
  ChannelLevels(const FormatInfo& format, int c) {
    for (uint32_t level = 0; level < kLevelCount; ++level) {
      Output& output = outputs_[level] =
          level == kTopLevel ? 1 : Real(level, 0, kSingleUlp) / kTopLevel;
      if (c >= format.channel_count) continue;
      TexelRange texel{.state = {.is_snapshot = true, .is_lenient = true}};
      store(format.channels[c], output.real, texel, c);
      output.form = Output::Form::rounded;
      output.ideal = texel.ideal[c];
      output.low = least_[level] = texel.low[c];
      output.high = texel.high[c];
      end_[level] = texel.high[c] + 1;
      for (texel.ideal[c] = texel.low[c]; texel.ideal[c] <= texel.high[c]; ++texel.ideal[c]) {
        const Real scaled = scaled_to_level(read(format, texel, c));
        if (!(scaled.low >= level && scaled.high < level + 1)) end_[level] = 0;
      }
    }
  }

  const Output& output(uint32_t level) const { return outputs_[level]; }

  // If every read of these codes gives the same one.
  std::optional<uint32_t> sure_level(uint32_t low, uint32_t high) const {
    uint32_t level = 0;
    for (uint32_t next = 1; next < kLevelCount; ++next) level += low >= least_[next];
    return low <= high && high < end_[level] ? std::optional(level) : std::nullopt;
  }

 private:
  std::array<Output, kLevelCount> outputs_;
  // The codes [least, end) that surely read as each level.
  std::array<uint32_t, kLevelCount> least_{};
  std::array<uint32_t, kLevelCount> end_{};
};

const std::array<ChannelLevels, 4>& levels_in(const FormatInfo& format) {
  static const auto all = [] {
    std::vector<std::array<ChannelLevels, 4>> table(static_cast<size_t>(known_formats().back()) +
                                                    1);
    for (const Format each : known_formats()) {
      for (int c = 0; c < 4 && !info(each).is_integer(); ++c)
        table[static_cast<size_t>(each)][c] = {info(each), c};
    }
    return table;
  }();
  return all[&format - kFormats.data()];
}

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
    if (view == kUnused) continue;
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
  const auto& levels = levels_in(format);
  for (int c = 0; c < 4; ++c, bits >>= 3) {
    const uint32_t level = (narrow >> c) & 1 ? (bits & 1) * kTopLevel : bits & kTopLevel;
    if (format.is_integer()) {
      outputs[c] = exact_code(format, c, level * integer_step_);
    } else {
      outputs[c] = levels[c].output(level);
    }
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
  const FormatInfo& format = *fragment.wiring.inputs[input].format;
  const auto& levels = levels_in(format);
  const TexelRange& texel = fragment.input_texel(input);
  const auto level_of = [&](int c) {
    if (const auto sure = levels[c].sure_level(texel.low[c], texel.high[c])) return *sure;
    const Real stored = fragment.input(input, c);
    return format.is_integer() ? static_cast<uint32_t>(stored.value) / integer_step_
                               : floor_of(scaled_to_level(stored), fragment);
  };
  uint32_t bits = 0;
  for (int c = 0; c < 4; ++c) bits += level_of(c) << (3 * c);
  return bits;
}

}  // namespace tileproof::reference
