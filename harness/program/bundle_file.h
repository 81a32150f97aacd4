#pragma once

#include "base/bytes.h"

namespace tileproof {

inline constexpr uint32_t kBundleFormat = 2;

// The parts of a bundle, which docs/layouts.md describes.
struct BundleFile {
  uint32_t format;
  std::string_view manifest;
  Bytes spirv;
};

// Throws BadInput.
BundleFile open_bundle(Bytes bytes);

}  // namespace tileproof
