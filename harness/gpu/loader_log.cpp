#include "gpu/loader_log.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "gpu/loader_variables.h"

namespace tileproof::gpu {
namespace {

constexpr auto kLoaderError = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
constexpr std::string_view kOtherWordSize = "wrong ELF class";

bool says(std::string_view words, std::string_view part) {
  return words.find(part) != std::string_view::npos;
}

// Some versions put a layer's name in quotes, and some do not.
bool names_layer(const std::string& words, std::string_view lead, std::string_view layer) {
  const std::string sentence = words + ' ';
  return says(sentence, text("{} \"{}\"", lead, layer)) ||
         says(sentence, text("{} {} ", lead, layer));
}

// Many lines begin with the name of a function of the loader's, which tells a user nothing.
bool is_from(std::string_view words, std::string_view function) {
  return words.starts_with(function) && words.substr(function.size()).starts_with(':');
}

std::string without_function(std::string_view words) {
  const size_t colon = words.find(':');
  if (colon != std::string_view::npos && words.find_first_of("/. ") > colon) {
    words.remove_prefix(std::min(words.find_first_not_of(' ', colon + 1), words.size()));
  }
  // Older versions go on to blame any damaged manifest on a lack of memory.
  words = words.substr(0, words.find(", this is usually because"));
  return std::string(words.substr(0, words.size() - words.ends_with('.')));
}

// The loader reads a manifest before it asks whether the user wants that driver.
bool is_about_an_unwanted_manifest(std::string_view words) {
  constexpr std::string_view kEnding = ".json";
  const size_t end = words.rfind(kEnding);
  if (end == std::string_view::npos) return false;
  words = words.substr(0, end + kEnding.size());
  return is_filtered_out(words.substr(words.rfind(' ') + 1));
}

// VK_ERROR_INCOMPATIBLE_DRIVER is how some drivers say that the machine has no GPU of theirs.
bool declines(std::string_view words) {
  return says(words, "return code -9 ") || words.ends_with("error code -9") ||
         words.ends_with("0xfffffff7");
}

bool is_empty_file(const std::string& path) {
  std::error_code no_size;
  return std::filesystem::file_size(path, no_size) == 0;
}

}  // namespace

VkDebugUtilsMessengerCreateInfoEXT LoaderLog::messenger() {
  return {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
          .messageSeverity = kLoaderError | VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                             VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
          .pfnUserCallback = keep,
          .pUserData = this};
}

VkBool32 LoaderLog::keep(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* log) {
  if (data->pMessageIdName && data->pMessageIdName == std::string_view("Loader Message")) {
    static_cast<LoaderLog*>(log)->lines_.push_back({severity, data->pMessage});
  }
  return VK_FALSE;
}

size_t LoaderLog::start_of_drivers() const {
  return std::ranges::find(lines_, "Searching for driver manifest files", &Line::words) -
         lines_.begin();
}

// Mostly by the words, because versions differ in how severe they think these are.
std::string LoaderLog::driver_failure_at(size_t line) const {
  const auto& [severity, words] = lines_[line];
  if (words.starts_with(' ')) {
    // An indented line may name a manifest, and older versions skip an empty one in silence.
    const std::string path = words.substr(std::min(words.find_first_not_of(' '), words.size()));
    const bool is_empty = path.ends_with(".json") && is_empty_file(path) && !is_filtered_out(path);
    return is_empty ? path + " is empty" : "";
  }
  if (words.starts_with("loader_icd_scan: Failed loading library") ||
      words.starts_with("loader_icd_scan: Failed to add ICD")) {
    const std::string& reason = lines_[line - 1].words;
    return says(reason, kOtherWordSize) ? "" : without_function(reason);
  }
  const bool bad_manifest = is_from(words, "loader_get_json") || says(words, "Skipping ICD JSON");
  const bool not_a_driver = is_from(words, "loader_scanned_icd_add") && severity == kLoaderError;
  const bool would_not_start =
      (is_from(words, "terminator_CreateInstance") && says(words, "Skipping")) ||
      says(words, "'vkEnumeratePhysicalDevices'");
  const bool failed = (bad_manifest && !is_about_an_unwanted_manifest(words)) || not_a_driver ||
                      (would_not_start && !declines(words));
  return failed ? without_function(words) : "";
}

std::vector<std::string> LoaderLog::driver_failures() const {
  if (lines_.empty()) return {};
  std::vector<std::string> reasons = places_without_a_manifest();
  for (size_t line = start_of_drivers() + 1; line < lines_.size(); ++line) {
    std::string reason = driver_failure_at(line);
    if (reason.empty() || std::ranges::count(reasons, reason)) continue;
    reasons.push_back(std::move(reason));
  }
  return reasons;
}

std::vector<std::string> LoaderLog::libraries_of_the_other_word_size() const {
  std::vector<std::string> reasons;
  for (const Line& line : lines_) {
    if (says(line.words, kOtherWordSize)) reasons.push_back(line.words);
  }
  return reasons;
}

// A meta-layer has no library.
bool LoaderLog::left_out(std::string_view layer) const {
  return !lines_.empty() && std::ranges::none_of(lines_, [&](const Line& line) {
    return names_layer(line.words, "Insert instance layer", layer) ||
           names_layer(line.words, "Encountered meta-layer", layer);
  });
}

std::vector<std::string> LoaderLog::layer_failures() const {
  const std::vector<std::string> of_drivers = driver_failures();
  std::vector<std::string> reasons;
  for (const auto& [severity, words] : lines_) {
    if (severity != kLoaderError || is_from(words, "loader_icd_scan")) continue;
    std::string reason = without_function(words);
    if (std::ranges::count(of_drivers, reason) || std::ranges::count(reasons, reason)) continue;
    reasons.push_back(std::move(reason));
  }
  return reasons;
}

}  // namespace tileproof::gpu
