#include "gpu/loader_variables.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/text.h"

namespace tileproof::gpu {
namespace {

bool holds_a_manifest(const std::string& folder) {
  std::error_code unreadable;
  const std::filesystem::directory_iterator files(folder, unreadable);
  return std::ranges::any_of(files,
                             [](const auto& file) { return file.path().extension() == ".json"; });
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::vector<std::string> parts_of_variable(const char* name, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(variable(name));
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

bool filter_matches(const std::string& pattern, std::string_view name) {
  const std::string glob = lower_case(pattern);
  return glob == "~all~" || fnmatch(glob.c_str(), lower_case(name).c_str(), 0) == 0;
}

bool is_filtered_out(std::string_view manifest) {
  const std::string_view name = manifest.substr(manifest.rfind('/') + 1);
  const auto matches = [&](const std::string& pattern) { return filter_matches(pattern, name); };
  const auto selected = parts_of_variable("VK_LOADER_DRIVERS_SELECT", ',');
  if (!selected.empty()) return std::ranges::none_of(selected, matches);
  return std::ranges::any_of(parts_of_variable("VK_LOADER_DRIVERS_DISABLE", ','), matches);
}

std::vector<std::string> places_without_a_manifest() {
  std::vector<std::string> sentences;
  // The loader obeys only the first of these that is set.
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"}) {
    const std::vector<std::string> places = parts_of_variable(name, ':');
    for (const std::string& place : places) {
      if (place.ends_with(".json") || holds_a_manifest(place)) continue;
      sentences.push_back(text(
          "{} names {}, which is neither a .json manifest nor a folder with one", name, place));
    }
    if (!places.empty()) break;
  }
  return sentences;
}

}  // namespace tileproof::gpu
