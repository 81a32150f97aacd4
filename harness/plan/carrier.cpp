#include "plan/carrier.h"

#include <algorithm>

namespace tileproof {
namespace {

// A form is an index here, plus four times the bits.
constexpr std::array kCarriedAs{Numeric::uint, Numeric::unorm, Numeric::snorm, Numeric::sfloat};

}  // namespace

Channel carrier_of(const Channel& channel) {
  if (channel.numeric == Numeric::srgb) return {Numeric::unorm, 0, 16};
  if (channel.numeric == Numeric::ufloat) return {Numeric::sfloat, 0, 16};
  // Single precision cannot count to 2^24 with a half step to spare.
  if (channel.numeric != Numeric::uint && channel.bits > 16) return {Numeric::sfloat, 0, 32};
  return {channel.numeric, 0, channel.bits};
}

uint32_t code_from_carrier(const Channel& channel, uint32_t carried) {
  const Channel carrier = carrier_of(channel);
  return carrier.numeric == channel.numeric ? carried : channel.encode(carrier.decode(carried));
}

uint32_t form_of(const Channel& carrier) {
  return std::ranges::find(kCarriedAs, carrier.numeric) - kCarriedAs.begin() + 4 * carrier.bits;
}

Channel carrier_with_form(uint32_t form) {
  return {kCarriedAs[form % 4], 0, static_cast<int>(form / 4)};
}

}  // namespace tileproof
