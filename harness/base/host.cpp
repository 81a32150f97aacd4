#include "base/host.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace tileproof {
namespace {

// Without the line break or NUL that ends it. Empty if the machine has no such file.
std::string firmware_text(const std::string& path) {
  try {
    const std::string content = read_file(path, 1);
    return content.substr(0, content.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
  } catch (const BadInput&) {
    return "";
  }
}

}  // namespace

// Found by name, so that every build has this code. __system_property_get cuts long values short.
std::string android_property(const char* name) {
  using Receive = void (*)(void* cookie, const char* name, const char* value, uint32_t serial);
  const auto find =
      reinterpret_cast<const void* (*)(const char*)>(dlsym(RTLD_DEFAULT, "__system_property_find"));
  const auto read = reinterpret_cast<void (*)(const void*, Receive, void*)>(
      dlsym(RTLD_DEFAULT, "__system_property_read_callback"));
  const Receive receive = [](void* cookie, const char*, const char* value, uint32_t) {
    *static_cast<std::string*>(cookie) = value;
  };
  std::string value;
  if (const void* property = find && read ? find(name) : nullptr) read(property, receive, &value);
  return value;
}

Host host_from(const std::function<std::string(const char*)>& property, const std::string& root) {
  if (const std::string model = property("ro.product.model"); !model.empty()) {
    // Android 12 added the SoC's own properties.
    const std::string soc = property("ro.soc.model");
    return {.brand = property("ro.product.brand"),
            .model = model,
            .soc = soc.empty() ? property("ro.board.platform")
                               : text("{} {}", property("ro.soc.manufacturer"), soc),
            .build = property("ro.build.fingerprint")};
  }
  const std::string tree = root + "/sys/firmware/devicetree/base/";
  if (const std::string model = firmware_text(tree + "model"); !model.empty()) {
    // The list goes from the board to its chip.
    const std::string compatible = firmware_text(tree + "compatible");
    return {.model = model, .soc = compatible.substr(compatible.rfind('\0') + 1)};
  }
  return {.brand = firmware_text(root + "/sys/class/dmi/id/sys_vendor"),
          .model = firmware_text(root + "/sys/class/dmi/id/product_name")};
}

Host this_host() {
  Host host = host_from(android_property, "");
  if (utsname system{}; uname(&system) == 0) {
    host.kernel = text("{} {} {}", system.sysname, system.release, system.machine);
  }
  return host;
}

}  // namespace tileproof
