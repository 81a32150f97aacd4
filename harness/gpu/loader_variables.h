#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the user asked of the loader through the environment. The loader passes over much of what it
// cannot do, so the requests are read here too.
namespace tileproof::gpu {

// Empty if it is not set.
std::string variable(const char* name);
// Its parts, without the empty ones.
std::vector<std::string> parts_of_variable(const char* name, char separator);

// One pattern of VK_LOADER_LAYERS_ENABLE or of the driver filters.
bool filter_matches(const std::string& pattern, std::string_view name);
// By VK_LOADER_DRIVERS_SELECT or VK_LOADER_DRIVERS_DISABLE, which go by the file's name alone.
bool is_filtered_out(std::string_view manifest);

// A sentence for each place that a variable names for drivers, and that is neither a manifest nor
// a folder with one.
std::vector<std::string> places_without_a_manifest();

}  // namespace tileproof::gpu
