#pragma once

#include "deferred/layout.h"

// A layout as `tileproof-lab layout build` writes it. docs/layouts.md has the format.
namespace tileproof {

inline constexpr size_t kBundleLimitMib = 64;

// Both throw BadInput, naming the file and what is wrong with it.
Layout read_bundle(Bytes bytes, const std::string& file_name,
                   std::shared_ptr<const void> owner = {});
Layout load_bundle(const std::string& path);

const Layout& builtin_layout(const std::string& name);

}  // namespace tileproof
