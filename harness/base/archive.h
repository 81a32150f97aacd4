#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/names.h"

// One description of a type reads it from JSON, writes it, and gives its JSON Schema:
//
//   void transfer(Archive& archive, Rect& rect) {
//     archive.object("rect", rect, [](Members<Rect> members) {
//       members.required("width", &Rect::width, "In pixels.");
//       members.optional("x", &Rect::x);
//     });
//   }
namespace tileproof {

template <class T>
class Members;

class Archive {
 public:
  enum class Mode { reading, writing, describing };
  enum class Kind { null, boolean, number, string, array, object };
  using Body = std::function<void()>;
  using Indexed = std::function<void(size_t)>;
  using Names = std::span<const std::string_view>;
  struct Member {
    std::string_view key;
    std::string_view note;
    bool is_required;
    bool is_left_out;  // In writing.
  };
  struct Count {
    size_t least = 0;
    size_t most = SIZE_MAX;
  };

  explicit Archive(Mode mode) : mode_(mode) {}
  virtual ~Archive() = default;

  bool is_reading() const { return mode_ == Mode::reading; }
  bool is_writing() const { return mode_ == Mode::writing; }

  virtual void boolean(bool& value) = 0;
  virtual void integer(int64_t& value, int64_t least, int64_t most) = 0;
  virtual void number(double& value) = 0;
  virtual void string(std::string& value) = 0;
  virtual void choice(size_t& index, Names names) = 0;
  // Runs `body` unless the value is null, and says whether it did.
  virtual bool unless_null(bool is_present, const Body& body) = 0;
  // A schema is made from one element, so `resize` is called in describing too.
  virtual void array(size_t size, Count count, const Indexed& resize, const Indexed& element) = 0;
  virtual void map(const std::vector<std::string>& keys,
                   const std::function<void(const std::string&)>& element) = 0;
  virtual void members(std::string_view type_name, const Body& body) = 0;
  virtual void member(const Member& member, const Body& body) = 0;
  // An object with one member, whose key says which alternative it is.
  virtual void tagged(size_t index, Names tags, const Indexed& alternative) = 0;
  // Alternatives that differ in the kind of their JSON value. In reading, `choose` picks one.
  virtual void untagged(size_t index, size_t count, const std::function<size_t(Kind)>& choose,
                        const Indexed& alternative) = 0;
  // In reading: throws BadInput, which names the place in the file.
  [[noreturn]] virtual void refuse(const std::string& why) const;

  template <class T, class Describe>
  void object(std::string_view type_name, T& value, Describe describe) {
    members(type_name, [&] { describe(Members<T>(*this, value)); });
  }

 private:
  Mode mode_;
};

using Transfer = std::function<void(Archive&)>;

struct ReadingRules {
  bool refuses_unknown_members = true;
  bool reads_null_as_nan = false;  // A number that is not finite is written as null.
  size_t most_values = 4'000'000;
  static constexpr size_t kDeepest = 32;
};

// Throws BadInput.
void read_json(std::string_view json, const Transfer& transfer, const ReadingRules& rules = {});
// ASCII, with U+FFFD for bytes that are not UTF-8. What fits within `width` stands on one line.
std::string write_json(const Transfer& transfer, size_t width = SIZE_MAX);
// For an object: each of its members has one line, however long.
std::string write_json_by_member(const Transfer& transfer);
std::string json_schema(std::string_view title, const Transfer& transfer);

// A codec is a function of an archive and a value. This one is the type's own.
struct ByType {
  template <class T>
  void operator()(Archive& archive, T& value) const {
    transfer(archive, value);
  }
};

template <class Element = ByType>
auto list_of(Element element = {}, Archive::Count count = {}) {
  return [=](Archive& archive, auto& items) {
    archive.array(
        items.size(), count, [&](size_t size) { items.resize(size); },
        [&](size_t i) { element(archive, items[i]); });
  };
}

template <class Present = ByType>
auto null_or(Present present = {}) {
  return [=]<class T>(Archive& archive, std::optional<T>& value) {
    const bool is_present = archive.unless_null(value.has_value(), [&] {
      if (!value) value = T{};
      present(archive, *value);
    });
    if (!is_present && archive.is_reading()) value.reset();
  };
}

// For a variant, whose alternatives `tags` name in order.
template <size_t kCount, class Alternative = ByType>
auto one_of(const std::array<std::string_view, kCount>& tags, Alternative alternative = {}) {
  return [=]<class... Types>(Archive& archive, std::variant<Types...>& value) {
    static_assert(sizeof...(Types) == kCount, "each alternative needs a tag");
    archive.tagged(value.index(), tags, [&](size_t wanted) {
      size_t index = 0;
      if (!archive.is_writing()) ((index++ == wanted ? void(value = Types{}) : void()), ...);
      std::visit([&](auto& held) { alternative(archive, held); }, value);
    });
  };
}

template <class T>
class Members {
 public:
  Members(Archive& owner, T& object) : archive(owner), value(object) {}

  template <class M, class Owner, class Codec = ByType>
  void required(std::string_view key, M Owner::* field, std::string_view note = "",
                Codec codec = {}) {
    archive.member({key, note, true, false}, [&] { codec(archive, value.*field); });
  }

  // Left out where it has the value that a new T gives it.
  template <class M, class Owner, class Codec = ByType>
  void optional(std::string_view key, M Owner::* field, std::string_view note = "",
                Codec codec = {}) {
    static const T kDefaults{};
    const bool is_default = archive.is_writing() && value.*field == kDefaults.*field;
    archive.member({key, note, false, is_default}, [&] { codec(archive, value.*field); });
  }

  Archive& archive;
  T& value;
};

inline void transfer(Archive& archive, bool& value) { archive.boolean(value); }
inline void transfer(Archive& archive, double& value) { archive.number(value); }
inline void transfer(Archive& archive, std::string& value) { archive.string(value); }
// With the fewest digits that give the same float again.
void transfer(Archive& archive, float& value);

template <std::integral T>
void transfer(Archive& archive, T& value) {
  auto wide = static_cast<int64_t>(value);
  archive.integer(wide, std::numeric_limits<T>::min(),
                  std::min<uint64_t>(std::numeric_limits<T>::max(), INT64_MAX));
  if (archive.is_reading()) value = static_cast<T>(wide);
}

template <NamedEnum Enum>
void transfer(Archive& archive, Enum& value) {
  auto index = static_cast<size_t>(value);
  archive.choice(index, names_of(value));
  if (archive.is_reading()) value = static_cast<Enum>(index);
}

template <class T>
void transfer(Archive& archive, std::optional<T>& value) {
  null_or()(archive, value);
}

template <class T>
void transfer(Archive& archive, std::vector<T>& items) {
  list_of()(archive, items);
}

template <class T, size_t kSize>
void transfer(Archive& archive, std::array<T, kSize>& items) {
  archive.array(
      kSize, {kSize, kSize}, [](size_t) {}, [&](size_t i) { transfer(archive, items[i]); });
}

template <class T, class Order>
void transfer(Archive& archive, std::map<std::string, T, Order>& items) {
  std::vector<std::string> keys;
  for (const auto& item : items) keys.push_back(item.first);
  archive.map(keys, [&](const std::string& key) { transfer(archive, items[key]); });
}

// Writing changes nothing, though it shares its description with reading.
template <class T>
std::string to_json(const T& value, size_t width = SIZE_MAX) {
  return write_json([&](Archive& archive) { transfer(archive, const_cast<T&>(value)); }, width);
}

template <class T>
T from_json(std::string_view json, const ReadingRules& rules = {}) {
  T value{};
  read_json(json, [&](Archive& archive) { transfer(archive, value); }, rules);
  return value;
}

}  // namespace tileproof
