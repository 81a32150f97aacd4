#include "deferred/bundle.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

using nlohmann::json;

constexpr uint32_t kFormatVersion = 1;
constexpr int kShaderInterface = 1;
constexpr uint32_t kSpirvMagic = 0x07230203;

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t checksum;  // Of everything after it.
  uint32_t manifest_bytes;
};

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw BadInput(otherwise);
}

uint32_t crc32(std::span<const uint8_t> bytes) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] & 1) * 0xedb88320U;
    }
    return table;
  }();
  uint32_t crc = ~0U;
  for (const uint8_t byte : bytes) crc = (crc >> 8) ^ kTable[(crc ^ byte) & 255];
  return ~crc;
}

template <class Enum>
Enum one_of(const json& value, std::span<const std::string_view> names) {
  const auto name = value.get<std::string>();
  const auto found = std::ranges::find(names, name);
  require(found != names.end(), text("it has the unknown word \"{}\"", name));
  return static_cast<Enum>(found - names.begin());
}

Role parse_role(const json& value) {
  static constexpr std::string_view kNames[]{"",           "albedo",   "class",        "normal",
                                             "smoothness", "metallic", "translucency", "anisotropy",
                                             "occlusion",  "shadow"};
  return value.is_null() ? Role::none : one_of<Role>(value, kNames);
}

Format parse_format(const json& value, bool (*is_suitable)(Format)) {
  const auto name = value.get<std::string>();
  const std::optional<Format> format = format_named(name);
  require(format && is_suitable(*format), text("it cannot use the format {}", name));
  return *format;
}

Component parse_component(const json& slices, const Field& field, const Layout& layout) {
  Component component;
  const std::string outside = text("field \"{}\" lies outside its attachments", field.name);
  for (const json& entry : slices) {
    const Slice slice{entry.at("attachment"), entry.at("channel"), entry.at("shift"),
                      entry.at("bits")};
    require(slice.attachment >= 0 && slice.attachment < std::ssize(layout.attachments) &&
                slice.channel >= 0 && slice.channel < 4 && slice.shift >= 0 && slice.bits > 0 &&
                slice.bits <= layout.channel_of(slice).bits - slice.shift,
            outside);
    component.slices.push_back(slice);
    component.bits += slice.bits;
  }
  require(component.bits > 0 && component.bits <= 32, outside);
  const Channel& first = layout.channel_of(component.slices[0]);
  component.is_whole_channel = !field.is_integer() && component.slices.size() == 1 &&
                               component.bits == first.bits && first.numeric != Numeric::uint;
  return component;
}

Field parse_field(const json& entry, const Layout& layout) {
  static constexpr std::string_view kEncodings[]{"integer",    "flags",  "unorm",
                                                 "octahedral", "normal", "normal_xy"};
  static constexpr std::string_view kStages[]{"geometry", "decals", "ambient", "main_light",
                                              "after"};
  Field field{.name = entry.at("name"),
              .encoding = one_of<Encoding>(entry.at("encoding"), kEncodings),
              .role = parse_role(entry.at("role")),
              .written = one_of<Stage>(entry.at("written"), kStages),
              .last_read = one_of<Stage>(entry.at("last_read"), kStages),
              .decals = entry.at("decals")};
  for (const auto& item : entry.at("class_roles").items()) {
    field.class_roles[json::parse(item.key()).get<uint32_t>()] = parse_role(item.value());
  }
  for (const json& slices : entry.at("components")) {
    field.components.push_back(parse_component(slices, field, layout));
  }
  require(!field.components.empty() && field.components.size() <= 4,
          text("field \"{}\" needs 1 to 4 components", field.name));
  return field;
}

void parse_layout(const json& source, Layout& layout) {
  source.at("name").get_to(layout.name);
  source.at("hash").get_to(layout.hash);
  source.at("engine_functions").get_to(layout.engine_functions);
  source.at("samples").get_to(layout.samples);
  source.at("classes").get_to(layout.classes);
  source.at("position_from_depth").get_to(layout.position_from_depth);
  for (const json& name : source.at("precisions")) {
    layout.precisions.push_back(one_of<Precision>(name, kPrecisionNames));
  }
  layout.lighting_format = parse_format(source.at("lighting_format"), is_color);
  if (const json& depth = source.at("depth_format"); !depth.is_null()) {
    layout.depth_format = parse_format(depth, is_depth);
  }
  for (const json& entry : source.at("attachments")) {
    layout.attachments.push_back(
        {entry.at("name"), parse_format(entry.at("format"), is_color), entry.at("stored")});
  }
  require(!layout.attachments.empty() && layout.attachments.size() <= 7,
          "it needs 1 to 7 attachments");
  for (const json& entry : source.at("fields")) layout.fields.push_back(parse_field(entry, layout));
  require(!layout.fields.empty() && !layout.precisions.empty() && !layout.samples.empty(),
          "it needs a field, a precision and a sample count");
}

}  // namespace

Bundle::Bundle(std::span<const uint8_t> bytes, const std::string& file_name) {
  try {
    parse(bytes);
  } catch (const BadInput& error) {
    throw BadInput(text("{}: {}", file_name, error.what()));
  } catch (const json::exception& error) {
    throw BadInput(text("{}: the bundle's manifest is damaged ({})", file_name, error.what()));
  }
}

void Bundle::parse(std::span<const uint8_t> bytes) {
  Header header{};
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  require(std::string_view(header.magic.data(), header.magic.size()) == "TPLAYOUT",
          "not a layout bundle; `tileproof-lab layout build` makes one from a TOML file");
  require(header.version <= kFormatVersion,
          text("the bundle has format {}, newer than this runner's {}; update tileproof",
               header.version, kFormatVersion));
  require(header.version > 0 &&
              header.checksum == crc32(bytes.subspan(offsetof(Header, manifest_bytes))) &&
              header.manifest_bytes <= bytes.size() - sizeof header,
          "the bundle is damaged or cut short: its checksum does not match");

  const auto manifest_text = bytes.subspan(sizeof header, header.manifest_bytes);
  const json manifest = json::parse(manifest_text.begin(), manifest_text.end());
  require(manifest.at("shader_interface") == kShaderInterface,
          "the bundle's shaders are newer than this runner; update tileproof");
  if (const json& layout = manifest.at("layout"); !layout.is_null()) parse_layout(layout, layout_);

  const auto blob = bytes.subspan(sizeof header + header.manifest_bytes);
  spirv_.resize(blob.size() / 4);
  std::copy_n(blob.data(), spirv_.size() * 4, reinterpret_cast<uint8_t*>(spirv_.data()));
  for (const auto& item : manifest.at("shaders").items()) {
    const size_t first = item.value().at(0).get<size_t>() / 4;
    const size_t count = item.value().at(1).get<size_t>() / 4;
    require(first < spirv_.size() && count > 5 && count <= spirv_.size() - first &&
                spirv_[first] == kSpirvMagic,
            text("the bundle's shader {} is damaged", item.key()));
    layout_.shaders[item.key()] = std::span(spirv_).subspan(first, count);
  }
}

Bundle Bundle::load(const std::string& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  require(!error, text("{}: cannot read the bundle: {}", path, error.message()));
  require(size <= kMaxBytes, text("{}: the file is larger than the {} MiB that a bundle may be",
                                  path, kMaxBytes >> 20));
  std::vector<uint8_t> bytes(size);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  require(file.good(), text("{}: cannot read the bundle: {}", path, std::strerror(errno)));
  Bundle bundle(bytes, path);
  require(!bundle.layout().fields.empty(), text("{}: the bundle holds no layout", path));
  return bundle;
}

}  // namespace tileproof
