#pragma once

#include "plan/format.h"

// The codes of a channel in the order of their values, which Channel::rank gives.
namespace tileproof::exporting {

// Of a finite value.
inline int64_t highest_rank(const Channel& channel) {
  if (!channel.is_float()) return all_ones(channel.bits - (channel.numeric == Numeric::snorm));
  const int magnitude_bits = channel.bits - (channel.numeric == Numeric::sfloat);
  const int fraction_bits = magnitude_bits - (channel.bits == 32 ? 8 : 5);
  return all_ones(magnitude_bits) - (int64_t{1} << fraction_bits);
}

inline int64_t lowest_rank(const Channel& channel) {
  const bool has_sign = channel.numeric == Numeric::sfloat || channel.numeric == Numeric::snorm;
  return has_sign ? -highest_rank(channel) : 0;
}

inline uint32_t code_of_rank(const Channel& channel, int64_t rank) {
  if (rank >= 0 || channel.numeric == Numeric::snorm) return rank & all_ones(channel.bits);
  return static_cast<uint32_t>(-rank) | 1U << (channel.bits - 1);
}

}  // namespace tileproof::exporting
