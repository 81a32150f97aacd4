#pragma once

#include <span>
#include <string>
#include <vector>

#include "deferred/layout.h"

namespace tileproof {

// A layout file as `tileproof-lab layout build` writes it. docs/layouts.md has the format.
class Bundle {
 public:
  static constexpr size_t kMaxBytes = size_t{64} << 20;

  // Both throw BadInput, naming the file and what is wrong with it.
  Bundle(std::span<const uint8_t> bytes, const std::string& file_name);
  static Bundle load(const std::string& path);

  Bundle(Bundle&&) = default;
  Bundle& operator=(Bundle&&) = default;

  const Layout& layout() const { return layout_; }

 private:
  void parse(std::span<const uint8_t> bytes);

  std::vector<uint32_t> spirv_;
  Layout layout_;
};

}  // namespace tileproof
