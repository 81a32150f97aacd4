#pragma once

#include "gpu/bindings.h"

// A program is compiled once, for push constants, one set and one layer. These fit it to the rest.
namespace tileproof::gpu {

// With its constants and its descriptors where these bindings put them.
std::vector<uint32_t> with_bindings(std::span<const uint32_t> spirv, const Bindings& bindings);

// Every plain 2D texture becomes an array, and every fetch takes the layer of the view index.
std::vector<uint32_t> with_layer_of_view(std::span<const uint32_t> spirv);

}  // namespace tileproof::gpu
