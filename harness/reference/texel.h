#pragma once

#include "plan/draw.h"
#include "reference/expected.h"
#include "reference/real.h"

// Reading, blending and storing one texel, with the freedom that Vulkan gives each.
namespace tileproof::reference {

// Vulkan states no bound on an sRGB conversion. Ours is half a code to decode. A value that is off
// by more than the lenient one is no imprecise conversion, but none or another.
inline constexpr double kSrgbCodes = 0.5;
inline constexpr double kLenientSrgbCodes = 4;

// One channel of a shader's output.
struct Output {
  // Packed bits and integers are a `code`, and `real` is only what a blender would see. A `rounded`
  // number comes with the codes that store() gives it in its attachment.
  enum class Form : uint8_t { number, code, rounded, anything };

  Real real;
  Form form = Form::number;
  uint32_t ideal = 0;
  uint32_t low = 0;
  uint32_t high = 0;

  Output(Real number = {}) : real(number) {}
  Output(const Channel& channel, uint32_t ideal_code, uint32_t low_code, uint32_t high_code)
      : real(channel.decode(ideal_code)),
        form(Form::code),
        ideal(ideal_code),
        low(low_code),
        high(high_code) {}

  static Output anything() {
    Output any(Real::unbounded(0, kSingleUlp));
    any.form = Form::anything;
    return any;
  }

  bool is_code() const { return form == Form::code; }
};
using Outputs = std::array<Output, 4>;

// Nothing for a channel that the format lacks.
inline Output exact_code(const FormatInfo& format, int c, uint32_t code) {
  return c < format.channel_count ? Output(format.channels[c], code, code, code) : Output();
}

// The value that a read of one channel returns inside a render pass.
Real read(const FormatInfo& format, const TexelRange& texel, int channel);

// Converts a value to either of the codes around it (fundamentals-fpfixedconv).
void store(const Channel& channel, Real value, TexelRange& texel, int c);

void clear(const FormatInfo& format, const Vec4& value, TexelRange& texel);

// Blends and masks. `packed` lists the channels that hold packed bits.
void write(const FormatInfo& format, const Outputs& outputs, const Target& target,
           const std::array<float, 4>& constant, uint8_t packed, TexelRange& texel);

}  // namespace tileproof::reference
