#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/archive.h"
#include "base/text.h"

namespace tileproof {
namespace {

using Written = nlohmann::ordered_json;

std::string on_one_line(const Written& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Written::error_handler_t::replace);
}

// The library would give every number of a list a line of its own.
std::string laid_out(const Written& json, size_t indent, size_t width) {
  if (!json.is_structured()) return on_one_line(json);
  std::vector<std::string> parts;
  size_t length = indent;
  for (const auto& item : json.items()) {
    const std::string key = json.is_object() ? on_one_line(item.key()) + ": " : "";
    parts.push_back(key + laid_out(item.value(), indent + 2, width));
    length += parts.back().size() + 2;
  }
  const std::string_view brackets = json.is_object() ? "{}" : "[]";
  const bool are_numbers = json.is_array() && std::ranges::all_of(json, &Written::is_number);
  if (length <= width || are_numbers) return brackets[0] + joined(parts) + brackets[1];
  const std::string margin = '\n' + std::string(indent, ' ');
  return brackets[0] + margin + "  " + joined(parts, ',' + margin + "  ") + margin + brackets[1];
}

// What the writers of values and of schemas share: a place in a growing document.
class DocumentBuilder : public Archive {
 public:
  using Archive::Archive;

  Written root;

 protected:
  Written& here() { return *here_; }

  void within(Written& place, const Body& body) {
    Written* const outer = std::exchange(here_, &place);
    body();
    here_ = outer;
  }

 private:
  Written* here_ = &root;
};

class JsonWriter : public DocumentBuilder {
 public:
  JsonWriter() : DocumentBuilder(Mode::writing) {}

  void boolean(bool& value) override { here() = value; }
  void integer(int64_t& value, int64_t /*least*/, int64_t /*most*/) override { here() = value; }
  void string(std::string& value) override { here() = value; }
  void choice(size_t& index, Names names) override { here() = names[index]; }

  // Whole numbers lose their ".0", and the library writes null for what is not finite.
  void number(double& value) override {
    const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value) &&
                          !(value == 0 && std::signbit(value));
    here() = is_whole ? Written(static_cast<int64_t>(value)) : Written(value);
  }

  bool unless_null(bool is_present, const Body& body) override {
    if (is_present) body();
    return is_present;
  }

  void array(size_t size, Count /*count*/, const Indexed& /*resize*/,
             const Indexed& element) override {
    here() = Written::array();
    for (size_t i = 0; i < size; ++i) within(here().emplace_back(), [&] { element(i); });
  }

  void map(const std::vector<std::string>& keys,
           const std::function<void(const std::string&)>& element) override {
    here() = Written::object();
    for (const std::string& key : keys) within(here()[key], [&] { element(key); });
  }

  void members(std::string_view /*type_name*/, const Body& body) override {
    here() = Written::object();
    body();
  }

  void member(const Member& member, const Body& body) override {
    if (!member.is_left_out) within(here()[std::string(member.key)], body);
  }

  void tagged(size_t index, Names tags, const Indexed& alternative) override {
    within(here()[std::string(tags[index])], [&] { alternative(index); });
  }

  void untagged(size_t index, size_t /*count*/, const std::function<size_t(Kind)>& /*choose*/,
                const Indexed& alternative) override {
    alternative(index);
  }
};

class SchemaWriter : public DocumentBuilder {
 public:
  SchemaWriter() : DocumentBuilder(Mode::describing) {}

  void boolean(bool& /*value*/) override { here()["type"] = "boolean"; }
  void number(double& /*value*/) override { here()["type"] = "number"; }
  void string(std::string& /*value*/) override { here()["type"] = "string"; }

  void integer(int64_t& /*value*/, int64_t least, int64_t most) override {
    here()["type"] = "integer";
    if (least > INT32_MIN) here()["minimum"] = least;
    if (most < INT32_MAX) here()["maximum"] = most;
  }

  void choice(size_t& /*index*/, Names names) override {
    for (const std::string_view name : names) here()["enum"].push_back(name);
  }

  bool unless_null(bool /*is_present*/, const Body& body) override {
    within(here()["anyOf"].emplace_back(), body);
    here()["anyOf"].push_back({{"type", "null"}});
    return true;
  }

  void array(size_t /*size*/, Count count, const Indexed& resize, const Indexed& element) override {
    here()["type"] = "array";
    if (count.least > 0) here()["minItems"] = count.least;
    if (count.most < SIZE_MAX) here()["maxItems"] = count.most;
    resize(1);
    within(here()["items"], [&] { element(0); });
  }

  void map(const std::vector<std::string>& /*keys*/,
           const std::function<void(const std::string&)>& element) override {
    here()["type"] = "object";
    within(here()["additionalProperties"], [&] { element(""); });
  }

  void members(std::string_view type_name, const Body& body) override {
    const std::string name(type_name);
    here()["$ref"] = "#/$defs/" + name;
    if (definitions.contains(name)) return;
    definitions[name] = nullptr;
    Written definition{{"type", "object"}, {"additionalProperties", false}};
    within(definition, body);
    definitions[name] = std::move(definition);
  }

  void member(const Member& member, const Body& body) override {
    if (member.is_required) here()["required"].push_back(member.key);
    Written property;
    if (!member.note.empty()) property["description"] = member.note;
    within(property, body);
    here()["properties"][std::string(member.key)] = std::move(property);
  }

  void tagged(size_t /*index*/, Names tags, const Indexed& alternative) override {
    here().update({{"type", "object"},
                   {"minProperties", 1},
                   {"maxProperties", 1},
                   {"additionalProperties", false}});
    for (size_t i = 0; i < tags.size(); ++i) member({tags[i]}, [&] { alternative(i); });
  }

  void untagged(size_t /*index*/, size_t count, const std::function<size_t(Kind)>& /*choose*/,
                const Indexed& alternative) override {
    for (size_t i = 0; i < count; ++i) {
      within(here()["anyOf"].emplace_back(), [&] { alternative(i); });
    }
  }

  Written definitions = Written::object();
};

}  // namespace

std::string write_json(const Transfer& transfer, size_t width) {
  JsonWriter writer;
  transfer(writer);
  return width == SIZE_MAX ? on_one_line(writer.root) : laid_out(writer.root, 0, width);
}

std::string write_json_by_member(const Transfer& transfer) {
  JsonWriter writer;
  transfer(writer);
  std::vector<std::string> lines;
  for (const auto& item : writer.root.items()) {
    lines.push_back(on_one_line(item.key()) + ": " + on_one_line(item.value()));
  }
  return '{' + joined(lines, ",\n") + "}\n";
}

std::string json_schema(std::string_view title, const Transfer& transfer) {
  constexpr size_t kWidth = 90;
  SchemaWriter writer;
  writer.root = {{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", title}};
  transfer(writer);
  writer.root["$defs"] = std::move(writer.definitions);
  return laid_out(writer.root, 0, kWidth) + '\n';
}

}  // namespace tileproof
