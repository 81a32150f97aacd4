#include "program/bundle_file.h"

#include <array>
#include <cstring>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {

BundleFile open_bundle(Bytes bytes) {
  struct Header {
    std::array<char, 8> magic;
    uint32_t format;
    uint32_t checksum;  // Of everything after it.
    uint32_t manifest_bytes;
  } header{};
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  if (std::string_view(header.magic.data(), header.magic.size()) != "TPLAYOUT") {
    throw BadInput("not a layout bundle; `tileproof-lab layout build` makes one from a TOML file");
  }
  if (header.format > kBundleFormat) {
    throw BadInput(text("the bundle has format {}, newer than this runner's {}; update tileproof",
                        header.format, kBundleFormat));
  }
  if (header.format == 0 || header.manifest_bytes > bytes.size() - sizeof header ||
      header.checksum != crc32(bytes.subspan(offsetof(Header, manifest_bytes)))) {
    throw BadInput("the bundle is damaged or cut short: its checksum does not match");
  }
  const Bytes rest = bytes.subspan(sizeof header);
  return {header.format, as_text(rest.first(header.manifest_bytes)),
          rest.subspan(header.manifest_bytes)};
}

}  // namespace tileproof
