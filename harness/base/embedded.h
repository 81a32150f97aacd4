#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tileproof {

// The files that the build puts inside the runner: bundles, golden images and own_files.json.
struct EmbeddedFile {
  std::string_view name;
  const uint8_t* begin;
  const uint8_t* end;
};

std::span<const EmbeddedFile> embedded_files();
std::span<const uint8_t> embedded_file(const std::string& name);

}  // namespace tileproof
