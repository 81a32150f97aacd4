#include "gpu/trace/api.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/bytes.h"
#include "base/embedded.h"
#include "base/pieces.h"

namespace tileproof::gpu {
namespace {

uint64_t decimal(std::string_view digits) { return std::stoull(std::string(digits)); }

template <class Word>
Word word_at(const void* place) {
  Word word{};
  std::memcpy(static_cast<void*>(&word), place, sizeof word);
  return word;
}

Providers providers_in(std::span<const std::string_view> words) {
  Providers all;
  for (const std::string_view word : words)
    all.push_back({word.substr(0, word.find(':')), word.substr(word.find(':') + 1)});
  return all;
}

class ApiTable {
 public:
  ApiTable() {
    const Bytes file = embedded_file("vulkan_types.table");
    text_ = inflated(file.subspan(4), word_at<uint32_t>(file.data())).value();
    ApiEntry* owner = nullptr;
    for (const std::string_view line : pieces_of(as_text(text_), '\n')) {
      const std::vector<std::string_view> row = pieces_of(line, ' ');
      if (row[0] == "member") {
        owner->members.push_back(
            {row[1], row[2], row[3] != "-", row[3] == "out", row[4], decimal(row[5])});
      } else if (row[0] == "enumerator") {
        owner->enumerators.push_back(
            {row[1], decimal(row[2]), providers_in(std::span(row).subspan(3))});
      } else {
        owner = &(entries_[row[1]] = {named<ApiKind>(row[0]).value(), row[1], row[2]});
        owner->providers = providers_in(std::span(row).subspan(3));
        if (owner->kind == ApiKind::structure) by_structure_type_[row[2]] = row[1];
      }
    }
  }

  const ApiEntry& entry(std::string_view name) {
    ApiEntry& found = entries_.at(name);
    if (found.bytes == 0 && found.kind < ApiKind::command) lay_out(found);
    return found;
  }

  const ApiEntry& entry_of(uint32_t structure_type) {
    return entry(
        by_structure_type_.at(entry("VkStructureType").enumerators_in(structure_type).at(0)->name));
  }

 private:
  // As a C compiler does.
  void lay_out(ApiEntry& type) {
    struct Wide {
      uint64_t word;
    };
    if (type.kind < ApiKind::structure) {
      type.bytes = type.detail == "0" ? sizeof(void*) : decimal(type.detail);
      type.alignment = std::min(type.bytes, alignof(Wide));
      return;
    }
    const auto rounded_up = [](size_t at, size_t unit) { return (at + unit - 1) / unit * unit; };
    size_t end = 0;
    for (ApiEntry::Member& member : type.members) {
      const ApiEntry& own = entry(member.is_pointer ? "size_t" : member.type_name);
      member.offset = type.kind == ApiKind::choice ? 0 : rounded_up(end, own.alignment);
      end = std::max(end, member.offset + own.bytes * std::max<size_t>(member.elements, 1));
      type.alignment = std::max(type.alignment, own.alignment);
    }
    type.bytes = rounded_up(end, type.alignment);
  }

  std::vector<uint8_t> text_;
  std::map<std::string_view, ApiEntry> entries_;
  std::map<std::string_view, std::string_view> by_structure_type_;
};

ApiTable& api_table() {
  static ApiTable table;
  return table;
}

size_t place_of_member(const ApiEntry& owner, std::string_view name) {
  return std::ranges::find(owner.members, name, &ApiEntry::Member::name) - owner.members.begin();
}

ApiValue read_elements(const ApiEntry& type, ApiValue::Form form, const char* first, size_t count) {
  ApiValue value{&type, form};
  for (size_t i = 0; i < count; ++i)
    value.parts.push_back(read_value(type, first + i * type.bytes));
  return value;
}

// `earlier` has the members before it, among which is any count.
ApiValue read_member(const ApiEntry::Member& member, const void* place, const ApiValue& earlier) {
  using enum ApiValue::Form;
  const char* target = member.is_pointer ? word_at<const char*>(place) : nullptr;
  if (member.name == "pNext" && target)
    return read_elements(api_entry_of(target), pointer, target, 1);
  if (member.is_pointer && (!target || member.is_output)) return {&api_entry("void"), pointer};
  const ApiEntry& type = api_entry(member.type_name);
  if (!member.is_pointer) {
    if (member.elements == 0) return read_value(type, place);
    return read_elements(type, array, static_cast<const char*>(place), member.elements);
  }
  if (type.name == "char") return {&type, string, 0, {}, target};
  if (member.name == "pCode") return {&type, data, 0, {}, {target, earlier["codeSize"].bits}};
  const size_t counter = place_of_member(*earlier.type, member.length);
  const size_t count = counter < earlier.parts.size() ? earlier.parts[counter].bits
                                                      : std::max<size_t>(member.elements, 1);
  if (type.name != "void") return read_elements(type, pointer, target, count);
  // With no length, only the reader can know what it is.
  return {&type,
          data,
          reinterpret_cast<uintptr_t>(member.length == "-" ? target : nullptr),
          {},
          {target, member.length == "-" ? 0 : count}};
}

}  // namespace

std::vector<const ApiEntry::Enumerator*> ApiEntry::enumerators_in(uint64_t value) const {
  const auto exact = std::ranges::find(enumerators, value, &Enumerator::value);
  if (exact != enumerators.end()) return {&*exact};
  std::vector<const Enumerator*> all;
  for (const Enumerator& each : enumerators) {
    if (kind == ApiKind::flags && std::has_single_bit(each.value) && (value & each.value))
      all.push_back(&each);
  }
  return all;
}

const ApiEntry& api_entry(std::string_view name) { return api_table().entry(name); }

const ApiEntry& api_entry_of(const void* structure) {
  return api_table().entry_of(word_at<uint32_t>(structure));
}

const ApiValue& ApiValue::operator[](std::string_view member) const {
  return form == Form::single ? parts.at(place_of_member(*type, member)) : parts.at(0)[member];
}

ApiValue& ApiValue::operator[](std::string_view member) {
  return const_cast<ApiValue&>(std::as_const(*this)[member]);
}

bool ApiValue::is_zero() const {
  if (form == Form::pointer) return parts.empty();
  if (form == Form::data || form == Form::string) return bytes.empty();
  return bits == 0 && bytes.find_first_not_of('\0') == bytes.npos &&
         std::ranges::all_of(parts, &ApiValue::is_zero);
}

ApiValue read_members(const ApiEntry& owner, const std::vector<const void*>& places) {
  ApiValue value{&owner};
  for (size_t i = 0; i < places.size(); ++i)
    value.parts.push_back(read_member(owner.members.at(i), places[i], value));
  return value;
}

ApiValue read_value(const ApiEntry& type, const void* place) {
  const auto* first = static_cast<const char*>(place);
  ApiValue value{&type};
  if (type.kind == ApiKind::choice) {
    value.bytes.assign(first, type.bytes);
  } else if (type.kind == ApiKind::structure) {
    std::vector<const void*> places;
    for (const ApiEntry::Member& member : type.members) places.push_back(first + member.offset);
    value = read_members(type, places);
  } else {
    std::memcpy(&value.bits, place, type.bytes);
  }
  return value;
}

}  // namespace tileproof::gpu
