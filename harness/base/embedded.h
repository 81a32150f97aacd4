#pragma once

#include <span>
#include <string>
#include <string_view>

#include "deferred/layout.h"

namespace tileproof {

// The files that the build puts inside the runner: layout bundles and golden images.
struct EmbeddedFile {
  std::string_view name;
  const uint8_t* begin;
  const uint8_t* end;
};
std::span<const EmbeddedFile> embedded_files();

std::span<const uint8_t> embedded_file(const std::string& name);
const Layout& builtin_layout(const std::string& name);
// The shaders that belong to no layout.
const ShaderSet& common_shaders();

}  // namespace tileproof
