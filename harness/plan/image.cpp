#include "plan/image.h"

#include <bit>

namespace tileproof {

Vec4 Image::values(size_t texel) const {
  const FormatInfo& layout = info(format);
  const Codes stored = codes(texel);
  Vec4 result{0, 0, 0, 1};
  for (int c = 0; c < layout.channel_count; ++c) result[c] = layout.channels[c].decode(stored[c]);
  return result;
}

void Image::set_values(size_t texel, const Vec4& values) {
  const FormatInfo& layout = info(format);
  Codes stored{};
  for (int c = 0; c < layout.channel_count; ++c) stored[c] = layout.channels[c].encode(values[c]);
  set_codes(texel, stored);
}

uint64_t digest(const Image& image, uint64_t seed) {
  const auto absorb = [&](uint64_t word) {
    seed = std::rotl(seed ^ word, 29) * 0x9e3779b97f4a7c15ULL + 1;
  };
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= image.bytes.size(); at += sizeof word) {
    std::memcpy(&word, &image.bytes[at], sizeof word);
    absorb(word);
  }
  for (; at < image.bytes.size(); ++at) absorb(image.bytes[at]);
  return seed;
}

}  // namespace tileproof
