#include "reference/texel.h"

namespace tileproof::reference {
namespace {

double smallest_normal(const Channel& channel) {
  return channel.bits < 32 ? kSmallestHalf : kSmallestSingle;
}

// Blending need only be as precise as the destination (framebuffer-blending), so an operand or a
// product may lose one of its steps.
Real coarsened(const Channel& channel, Real x) { return x.widened(channel.step(x.magnitude())); }

// What blend factors are made from.
struct Shares {
  Real alpha;
  Real colour;
  Real stored_alpha;
  Real stored_colour;
  Real constant;
};

// A factor's share, and whether the factor is one minus that.
std::pair<Real, bool> share_of(Factor factor, const Shares& shares) {
  switch (factor) {
    case Factor::zero: return {0, false};
    case Factor::one: return {1, false};
    case Factor::alpha: return {shares.alpha, false};
    case Factor::one_minus_alpha: return {shares.alpha, true};
    case Factor::colour: return {shares.colour, false};
    case Factor::one_minus_colour: return {shares.colour, true};
    case Factor::stored_alpha: return {shares.stored_alpha, false};
    case Factor::one_minus_stored_alpha: return {shares.stored_alpha, true};
    case Factor::stored_colour: return {shares.stored_colour, false};
    case Factor::one_minus_stored_colour: return {shares.stored_colour, true};
    case Factor::constant: return {shares.constant, false};
    case Factor::one_minus_constant: break;
  }
  return {shares.constant, true};
}

Real weighted(const Channel& channel, Real x, Factor factor, const Shares& shares) {
  if (factor == Factor::zero) return 0;
  if (factor == Factor::one) return x;
  const auto [share, inverted] = share_of(factor, shares);
  // sRGB's steps are of the colour alone; its factors have eight linear bits.
  const Channel scale = channel.numeric == Numeric::srgb ? Channel{Numeric::unorm, 0, 8} : channel;
  const Real weight = coarsened(scale, share);
  return coarsened(channel, x * (inverted ? coarsened(scale, 1 - weight) : weight));
}

bool uses_stored_alpha(Factor factor) {
  return factor == Factor::stored_alpha || factor == Factor::one_minus_stored_alpha;
}

Real clamped(const Channel& channel, Real x) {
  if (channel.is_float()) return x;
  return channel.numeric == Numeric::snorm ? min(max(x, -1), 1) : saturate(x);
}

Real as_held(const FormatInfo& format, const TexelRange& texel, int c) {
  if (c >= format.channel_count) return {c == 3 ? 1.0 : 0.0, 0, kSingleUlp};
  const Channel& channel = format.channels[c];
  const double value = channel.decode(texel.ideal[c]);
  Real range(value, 0, kSingleUlp);
  if (texel.low[c] != texel.high[c]) {
    range.low = channel.decode(texel.low[c]);
    range.high = channel.decode(texel.high[c]);
  }
  double error = 0;
  if (!format.held_exactly && texel.state.is_snapshot) error += channel.step(value);
  if (channel.numeric == Numeric::srgb)
    error += channel.step(value) * (texel.state.is_lenient ? kLenientSrgbCodes : kSrgbCodes);
  if (channel.is_float()) {
    if (std::abs(value) < smallest_normal(channel)) error += std::abs(value);
  } else if (channel.numeric != Numeric::uint && value != 1) {
    error += std::abs(value) * kFixedFunctionError;
  }
  return range.widened(error);
}

Real blend(const FormatInfo& format, const Outputs& outputs, const Target& target,
           const std::array<float, 4>& constant, const TexelRange& texel, int c) {
  const Channel& channel = format.channels[c];
  const Real source = clamped(channel, outputs[c].real);
  const Real destination = as_held(format, texel, c);
  if (target.op == BlendOp::min) return min(source, destination);
  if (target.op == BlendOp::max) return max(source, destination);
  const Shares shares{clamped(channel, outputs[3].real), source, as_held(format, texel, 3),
                      destination, constant[c]};
  const Real incoming = weighted(channel, coarsened(channel, source),
                                 c < 3 ? target.source : target.source_alpha, shares);
  const Real kept =
      weighted(channel, destination, c < 3 ? target.destination : target.destination_alpha, shares);
  if (target.op == BlendOp::add) return incoming + kept;
  return target.op == BlendOp::subtract ? incoming - kept : kept - incoming;
}

}  // namespace

Real read(const FormatInfo& format, const TexelRange& texel, int c) {
  const Real held = as_held(format, texel, c);
  const Channel& channel = format.channels[c];
  // Vulkan states no precision for the conversion, and texture units widen these to a byte first.
  const bool is_widened = c < format.channel_count && channel.numeric == Numeric::unorm &&
                          channel.bits < 8 && 8 % channel.bits != 0;
  return is_widened ? held.widened(1.0 / 255) : held;
}

void store(const Channel& channel, Real value, TexelRange& texel, int c) {
  texel.state.by_field &= ~(1 << c);
  // Most stores are of this kind, for which rounding needs no branch.
  if (channel.numeric == Numeric::unorm && channel.bits <= 16 && value.is_bounded() &&
      !std::isnan(value.value)) {
    const double top = all_ones(channel.bits);
    const auto scaled = [top](double x) { return std::min(std::max(x, 0.0), 1.0) * top; };
    const double high = scaled(value.high);
    const auto below_high = static_cast<int>(high);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is a call.
    texel.ideal[c] = static_cast<int>(scaled(value.value) + 0.5);
    texel.low[c] = static_cast<int>(scaled(value.low));
    texel.high[c] = below_high + (below_high < high);
    return;
  }
  if (!value.is_bounded()) value = Real::unbounded(value.value, value.ulp);
  // A 24-bit code does not come through a 32-bit float exactly.
  if (channel.bits == 24 && !(value.is_exact() && value.value == 1))
    value = value.widened(kFixedFunctionError * value.magnitude());
  double low = value.low;
  double high = value.high;
  if (channel.is_float()) {  // A denormal may be flushed.
    if (low > 0 && low < smallest_normal(channel)) low = 0;
    if (high < 0 && high > -smallest_normal(channel)) high = 0;
  }
  texel.ideal[c] = channel.encode(value.value);
  texel.low[c] = channel.encode(low, Rounding::down);
  texel.high[c] = channel.encode(high, Rounding::up);
}

void clear(const FormatInfo& format, const Vec4& value, TexelRange& texel) {
  for (int c = 0; c < format.channel_count; ++c) {
    const double given = format.is_integer() ? value[c] : static_cast<float>(value[c]);
    store(format.channels[c], given, texel, c);
  }
  texel.state = {.origin = Origin::cleared};
}

void write(const FormatInfo& format, const Outputs& outputs, const Target& target,
           const std::array<float, 4>& constant, uint8_t packed, TexelRange& texel) {
  const uint8_t mask = target.mask & all_ones(format.channel_count);
  if (mask == 0) return;
  const bool had_undefined_alpha =
      format.channel_count == 4 && (texel.state.undefined & 8) &&
      (uses_stored_alpha(target.source) || uses_stored_alpha(target.destination));
  for (int c = 0; c < format.channel_count; ++c) {
    if (!((mask >> c) & 1)) continue;
    const Output& output = outputs[c];
    if (target.op != BlendOp::off) {
      const bool keeps = c == 3 && target.op == BlendOp::add &&
                         target.source_alpha == Factor::zero &&
                         target.destination_alpha == Factor::one;
      if (keeps && ((packed >> c) & 1)) continue;
      store(format.channels[c], blend(format, outputs, target, constant, texel, c), texel, c);
      // Blended bits mean nothing field by field.
      if ((packed >> c) & 1) texel.state.undefined |= 1 << c;
    } else if (output.form != Output::Form::number) {
      texel.ideal[c] = output.ideal;
      texel.low[c] = output.low;
      texel.high[c] = output.high;
      texel.state.by_field = (texel.state.by_field & ~(1 << c)) | output.is_code() << c;
    } else {
      store(format.channels[c], output.real, texel, c);
    }
  }
  if (target.op == BlendOp::off) texel.state.undefined &= ~mask;
  // A factor can carry an undefined alpha into the other channels.
  if (target.op != BlendOp::off && had_undefined_alpha) texel.state.undefined |= mask;
  for (int c = 0; c < format.channel_count; ++c) {
    if (outputs[c].form == Output::Form::anything) texel.state.undefined |= mask & 1 << c;
  }
  texel.state.origin = target.op == BlendOp::off ? Origin::drawn : Origin::blended;
  texel.state.written |= mask;
  texel.state.writes = std::min(texel.state.writes + 1, kMostWrites);
}

}  // namespace tileproof::reference
