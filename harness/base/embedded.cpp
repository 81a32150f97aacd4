#include "base/embedded.h"

#include <mutex>
#include <stdexcept>

#include "deferred/bundle.h"

namespace tileproof {

std::span<const uint8_t> embedded_file(const std::string& name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name == name) return {file.begin, file.end};
  }
  throw std::logic_error(name + " was not built into this runner");
}

const Layout& builtin_layout(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Bundle> bundles;
  const std::string file = name + ".bundle";
  const std::scoped_lock lock(mutex);
  return bundles.try_emplace(name, embedded_file(file), file).first->second.layout();
}

const ShaderSet& common_shaders() {
  static const ShaderSet& shaders = builtin_layout("common").shaders;
  return shaders;
}

}  // namespace tileproof
