#pragma once

#include <array>
#include <string_view>

namespace tileproof {

// How later draws read what earlier ones wrote.
enum class Path { sampled, subpass, dynamic, local_read, raster_order, tile_image };

inline constexpr std::array<std::string_view, 6> kPathNames{
    "sampled", "subpass", "dynamic", "local_read", "raster_order", "tile_image"};

constexpr std::string_view name_of(Path path) { return kPathNames[static_cast<size_t>(path)]; }

}  // namespace tileproof
