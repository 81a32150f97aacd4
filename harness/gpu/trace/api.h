#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.h"

// Vulkan's commands and types as data. tools/registry/vulkan_types.py describes their table.
namespace tileproof::gpu {

// A version such as "1.2" or an extension, with the name that it gives a thing.
struct Provider {
  std::string_view owner;
  std::string_view spelling;

  bool is_version() const { return owner[0] != 'V'; }
};
using Providers = std::vector<Provider>;

TILEPROOF_ENUM(ApiKind, sint, uint, real, handle, opaque, enumeration, flags, structure, choice,
               command, spirv, extension)

struct ApiEntry {
  struct Member {
    std::string_view name;
    std::string_view type_name;
    bool is_pointer = false;
    bool is_output = false;
    std::string_view length;  // Of what it points to: another member, or "-" for one.
    size_t elements = 0;      // Of an array whose size is fixed.
    size_t offset = 0;
  };
  struct Enumerator {
    std::string_view name;
    uint64_t value = 0;
    Providers providers;
  };

  ApiKind kind = ApiKind::opaque;
  std::string_view name;
  std::string_view detail;  // A structure's sType, or a command's result.
  size_t bytes = 0;
  size_t alignment = 0;
  Providers providers;
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;

  // The one that is this value, or else for flags those that make it up.
  std::vector<const Enumerator*> enumerators_in(uint64_t value) const;
};

// These throw std::out_of_range for what the table lacks.
const ApiEntry& api_entry(std::string_view name);
// Of the structure that lies there, by its sType.
const ApiEntry& api_entry_of(const void* structure);

// An argument, with all that it points to.
struct ApiValue {
  // `data` has no type to tell. A null pointer is a `pointer` with no parts.
  enum class Form : uint8_t { single, array, pointer, data, string };

  const ApiEntry* type = nullptr;
  Form form = Form::single;
  uint64_t bits = 0;
  std::vector<ApiValue> parts;  // Members, or elements.
  std::string bytes;            // Of data, a string or a union.

  // A member of a structure, or of the first that it points to, or an argument of a command.
  const ApiValue& operator[](std::string_view member) const;
  ApiValue& operator[](std::string_view member);
  bool is_zero() const;
  bool operator==(const ApiValue&) const = default;
};

// Each member of the owner lies at its place. What a command has yet to write is not followed.
ApiValue read_members(const ApiEntry& owner, const std::vector<const void*>& places);
ApiValue read_value(const ApiEntry& type, const void* place);

}  // namespace tileproof::gpu
