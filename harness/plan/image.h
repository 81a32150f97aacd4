#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "plan/format.h"
#include "plan/geometry.h"

namespace tileproof {

using Codes = std::array<uint32_t, 4>;

// One plane's texels on the host, as Vulkan stores them, row by row, with a pixel's samples side by
// side.
struct Image {
  Format format = Format::R8_UNORM;
  Size size;
  int samples = 1;
  std::vector<uint8_t> bytes;  // Empty for a plane that was not kept.

  Image() = default;
  Image(Format texel_format, Size extent, int sample_count = 1)
      : format(texel_format),
        size(extent),
        samples(sample_count),
        bytes(texel_count() * info(format).bytes) {}

  bool empty() const { return bytes.empty(); }
  size_t texel_count() const { return static_cast<size_t>(size.width) * size.height * samples; }
  size_t index(int x, int y, int sample = 0) const {
    return (static_cast<size_t>(y) * size.width + x) * samples + sample;
  }

  size_t clamped_index(int x, int y) const {
    return index(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1));
  }

  Codes codes(size_t texel) const {
    const FormatInfo& layout = info(format);
    Codes words{};
    copy_texel(words.data(), &bytes[texel * layout.bytes], layout.bytes);
    Codes result{};
    for (int c = 0; c < layout.channel_count; ++c) {
      const Channel& channel = layout.channels[c];
      result[c] = (words[channel.offset / 32] >> (channel.offset % 32)) & all_ones(channel.bits);
    }
    return result;
  }

  void set_codes(size_t texel, const Codes& values) {
    const FormatInfo& layout = info(format);
    // One word stays in a register.
    if (layout.bytes == 4) {
      uint32_t word = 0;
      for (int c = 0; c < layout.channel_count; ++c) word |= values[c] << layout.channels[c].offset;
      return copy_texel(&bytes[texel * 4], &word, 4);
    }
    Codes words{};
    for (int c = 0; c < layout.channel_count; ++c) {
      words[layout.channels[c].offset / 32] |= values[c] << (layout.channels[c].offset % 32);
    }
    copy_texel(&bytes[texel * layout.bytes], words.data(), layout.bytes);
  }

  void fill(const Codes& values);

  // What a shader would read: missing channels are 0, and missing alpha 1.
  Vec4 values(size_t texel) const;
  void set_values(size_t texel, const Vec4& values);

  bool operator==(const Image&) const = default;

 private:
  // The common size is a constant here, so that it compiles to one move.
  static void copy_texel(void* to, const void* from, int count) {
    if (count == 4) {
      std::memcpy(to, from, 4);
    } else {
      std::memcpy(to, from, count);
    }
  }
};

}  // namespace tileproof
