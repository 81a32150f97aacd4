#include "plan/image.h"

namespace tileproof {

void Image::fill(const Codes& values) {
  for (size_t texel = 0; texel < texel_count(); ++texel) set_codes(texel, values);
}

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

}  // namespace tileproof
