#include "deferred/bundle.h"

#include <mutex>

#include "base/archive.h"
#include "base/embedded.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "deferred/bundle_format_1.h"
#include "program/bundle_file.h"

namespace tileproof {

Layout read_bundle(Bytes bytes, const std::string& file_name, std::shared_ptr<const void> owner) {
  try {
    const BundleFile file = open_bundle(bytes);
    Layout layout;
    std::vector<ProgramEntry> programs;
    std::vector<ProgramEntry> generated;
    const auto manifest = [&](Archive& archive) {
      archive.members("manifest", [&] {
        archive.member({"layout", "", true}, [&] { transfer(archive, layout); });
        if (file.format == 1) {
          programs = read_programs_of_format_1(archive, layout);
        } else {
          archive.member({"programs", "", true}, [&] { transfer(archive, programs); });
          archive.member({"generated_programs"}, [&] { transfer(archive, generated); });
        }
      });
    };
    try {
      read_json(file.manifest, manifest, {.refuses_unknown_members = false});
    } catch (const BadInput& error) {
      throw BadInput(text("the bundle's manifest is damaged: {}", error.what()));
    }
    if (!generated.empty() && !layout.functions.empty()) {
      Layout twin = layout;
      twin.engine_functions = false;
      twin.programs = {std::move(generated), file.spirv, owner};
      layout.generated = std::make_shared<const Layout>(std::move(twin));
    }
    layout.programs = {std::move(programs), file.spirv, std::move(owner)};
    return layout;
  } catch (const BadInput& error) {
    throw BadInput(text("{}: {}", file_name, error.what()));
  }
}

Layout load_bundle(const std::string& path) {
  const auto bytes = std::make_shared<const std::string>(read_file(path, kBundleLimitMib));
  return read_bundle(bytes_of(*bytes), path, bytes);
}

const Layout& builtin_layout(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Layout> layouts;
  const std::scoped_lock lock(mutex);
  if (const auto found = layouts.find(name); found != layouts.end()) return found->second;
  const std::string file = name + ".bundle";
  Layout layout = read_bundle(embedded_file(file), file);
  layout.is_builtin = true;
  return layouts[name] = std::move(layout);
}

}  // namespace tileproof
