#include "export/value_text.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace tileproof::exporting {
namespace {

using gpu::ApiKind;
using gpu::ApiValue;
using Form = ApiValue::Form;

std::string without(std::string words, std::string_view part) {
  const size_t at = words.find(part);
  return at == words.npos || words == part ? words : words.erase(at, part.size());
}

// Such as "offsets" for pOffsets, and "viewport_state" for a VkPipelineViewportStateCreateInfo.
std::string stem_for(const ApiValue& value, std::string_view member) {
  const bool is_vague = member == "pNext" || member.ends_with("Info") ||
                        member.ends_with("Infos") || member == "pData" ||
                        member == "pAttachments" || member == "pRegions" || member == "pRanges" ||
                        member == "pRects";
  if (!is_vague || value.type->kind != ApiKind::structure)
    return snake_case(member.substr(member[0] == 'p'));
  std::string stem = snake_case(value.type->name);
  for (const char* part : {"physical_device_", "create_", "_ext", "_khr"})
    stem = without(stem, part);
  if (stem.starts_with("pipeline_")) stem = without(stem, "pipeline_");
  if (stem.ends_with('2')) stem.pop_back();
  return stem + (value.parts.size() > 1 ? "s" : "");
}

std::string colour_text(std::span<const uint32_t> words) {
  const auto is_float = [](uint32_t word) {
    const float size = std::abs(std::bit_cast<float>(word));
    return word == 0 || (size > 1e-9F && size < 1e9F);
  };
  const bool has_floats = std::ranges::all_of(words, is_float);
  std::vector<std::string> all;
  for (const uint32_t word : words)
    all.push_back(has_floats ? float_literal(std::bit_cast<float>(word)) : text("{}", word));
  return text("{{.{} = {{{}}}}}", has_floats ? "float32" : "uint32", joined(all));
}

}  // namespace

ApiValue ValueWriter::expression(const std::string& words) {
  static const gpu::ApiEntry kExpression{.kind = ApiKind::opaque};
  return {.type = &kExpression, .bytes = words};
}

ApiValue ValueWriter::depth_stencil_clear(const ApiValue& clear) {
  const std::vector<uint32_t> words = words_in(clear.bytes);
  if (clear.type->kind != ApiKind::choice) return clear;
  return expression(text("{{.depthStencil = {{{}, {}}}}}",
                         float_literal(std::bit_cast<float>(words[0])), words[1]));
}

// Headers that are older than Vulkan 1.4 know its additions by their extensions' names.
std::string_view ValueWriter::spelling(std::string_view name,
                                       const gpu::Providers& providers) const {
  const bool is_old = !providers.empty() && providers[0].is_version() && providers[0].owner < "1.4";
  return is_old ? name : needs_.spelling(name, providers);
}

std::string_view ValueWriter::type_name(const gpu::ApiEntry& type) const {
  return spelling(type.name, type.providers);
}

std::string ValueWriter::flags_text(std::string_view type, uint64_t bits) {
  return text_of({.type = &gpu::api_entry(type), .bits = bits}, "");
}

std::string ValueWriter::number_text(const ApiValue& value, std::string_view member) const {
  const gpu::ApiEntry& type = *value.type;
  if (type.kind == ApiKind::sint) return text("{}", static_cast<int32_t>(value.bits));
  if (type.kind == ApiKind::real)
    return float_literal(std::bit_cast<float>(static_cast<uint32_t>(value.bits)));
  if (type.name == "VkBool32") return value.bits ? "VK_TRUE" : "VK_FALSE";
  if (value.bits == UINT64_MAX) return "VK_WHOLE_SIZE";
  if (value.bits != UINT32_MAX) {
    return member.ends_with("Mask") || value.bits > INT32_MAX ? text("{:#x}", value.bits)
                                                              : text("{}", value.bits);
  }
  if (member.ends_with("FamilyIndex")) return "VK_QUEUE_FAMILY_IGNORED";
  if (member.ends_with("Subpass")) return "VK_SUBPASS_EXTERNAL";
  return member.find("ttachment") == member.npos ? "0xffffffff" : "VK_ATTACHMENT_UNUSED";
}

std::string ValueWriter::structure_text(const ApiValue& value) {
  const std::string_view name = value.type->name;
  const bool goes_by_place =
      name.starts_with("VkExtent") || name.starts_with("VkOffset") || name == "VkRect2D";
  std::vector<std::string> members;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    const std::string_view member = value.type->members[i].name;
    // These say too much to be left out.
    const bool is_shown = goes_by_place || member == "loadOp" || member == "storeOp" ||
                          member == "descriptorType" || member == "type";
    if (value.parts[i].is_zero() && !is_shown) continue;
    const std::string own = text_of(value.parts[i], member);
    constexpr std::string_view kTypePrefix = "VK_STRUCTURE_TYPE_";
    members.push_back(goes_by_place       ? own
                      : member == "sType" ? text("TYPE({})", own.substr(kTypePrefix.size()))
                                          : text(".{} = {}", member, own));
  }
  return text("{{{}}}", joined(members));
}

std::string ValueWriter::elements_text(const ApiValue& value, std::string_view member) {
  std::vector<std::string> all;
  for (const ApiValue& part : value.parts) all.push_back(text_of(part, member));
  return text("{{{}}}", joined(all));
}

std::string ValueWriter::pointer_text(const ApiValue& value, std::string_view member) {
  if (value.parts.empty()) return "nullptr";
  const std::string_view type = type_name(*value.type);
  if (value.parts.size() > 1)
    return listing_.constant(type, stem_for(value, member), "[]", elements_text(value, member));
  const std::string only = text_of(value.parts[0], member);
  if (value.type->kind == ApiKind::handle && !value.parts[0].is_zero()) return "&" + only;
  std::string stem = stem_for(value, member);
  if (stem.ends_with("sses") || stem.ends_with("indices")) stem.replace(stem.size() - 2, 2, "");
  if (stem.ends_with("indic")) stem.replace(stem.size() - 2, 2, "ex");
  if (stem.ends_with("ies")) stem.replace(stem.size() - 3, 3, "y");
  if (stem.ends_with('s') && !stem.ends_with("ss") && !stem.ends_with("features")) stem.pop_back();
  return "&" + listing_.constant(type, stem, "", only.starts_with('{') ? only : " = " + only);
}

std::string ValueWriter::text_of(const ApiValue& value, std::string_view member) {
  switch (value.form) {
    case Form::array: return elements_text(value, member);
    case Form::pointer: return pointer_text(value, member);
    case Form::string: return string_literal(value.bytes);
    case Form::data: {
      const std::vector<uint32_t> words = words_in(value.bytes);
      const size_t used = (value.bytes.find_last_not_of('\0') + 4) / 4;
      return listing_.constant("Word", stem_for(value, member), text("[{}]", words.size()),
                               text("{{{}}}", word_list(std::span(words).first(used))));
    }
    case Form::single: break;
  }
  const gpu::ApiEntry& type = *value.type;
  switch (type.kind) {
    case ApiKind::opaque: return value.bytes;
    case ApiKind::structure: return structure_text(value);
    case ApiKind::choice:
      if (type.name == "VkClearColorValue") return colour_text(words_in(value.bytes));
      return text("{{.color = {}}}", colour_text(words_in(value.bytes)));
    case ApiKind::handle:
      if (type.name == "VkDevice" || type.name == "VkQueue") return snake_case(type.name);
      return value.bits ? handles.at(value.bits) : "VK_NULL_HANDLE";
    case ApiKind::enumeration:
    case ApiKind::flags: {
      std::vector<std::string_view> names;
      for (const auto* each : type.enumerators_in(value.bits))
        names.push_back(spelling(each->name, each->providers));
      if (value.bits == 0 && type.kind == ApiKind::flags) return "0";
      // Those of barriers and buffers come again and again.
      if (names.size() > 4)
        return listing_.constant(type_name(type), snake_case(type.name), "",
                                 " = " + joined(names, " | "));
      return names.empty() ? text("{}({})", type.name, value.bits) : joined(names, " | ");
    }
    default: return number_text(value, member);
  }
}

}  // namespace tileproof::exporting
