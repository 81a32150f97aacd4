#include "base/embedded.h"

#include <stdexcept>

namespace tileproof {

std::span<const uint8_t> embedded_file(const std::string& name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name == name) return {file.begin, file.end};
  }
  throw std::logic_error(name + " was not built into this runner");
}

}  // namespace tileproof
