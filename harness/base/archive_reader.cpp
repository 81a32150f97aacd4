#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "base/archive.h"
#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

using Parsed = nlohmann::json;

// Goes through the text without keeping it, so that what is too much costs no memory.
class Screening : public nlohmann::json_sax<Parsed> {
 public:
  Screening(std::string_view json, const ReadingRules& rules) : json_(json), rules_(rules) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(int64_t /*value*/) override { return count(); }
  bool number_unsigned(uint64_t /*value*/) override { return count(); }
  bool number_float(double /*value*/, const std::string& /*digits*/) override { return count(); }
  bool string(std::string& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& key) override {
    if (open_.back().insert(key).second) return true;
    throw BadInput(text("it has \"{:.80}\" twice in one object", key));
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Parsed::exception& /*error*/) override {
    if (json_.find('\0') != json_.npos)
      throw BadInput("it is UTF-16 or not text; save it as UTF-8");
    throw BadInput(text("it is cut short or not JSON (line {}, byte {})",
                        1 + std::ranges::count(json_.substr(0, position), '\n'), position));
  }

 private:
  bool count() {
    if (++values_ <= rules_.most_values) return true;
    throw BadInput(text("it holds more than the limit of {} values", with_commas(values_ - 1)));
  }

  bool enter() {
    if (open_.size() == ReadingRules::kDeepest) {
      throw BadInput(text("it is nested deeper than the limit of {} levels", open_.size()));
    }
    open_.emplace_back();
    return count();
  }

  bool leave() {
    open_.pop_back();
    return true;
  }

  std::string_view json_;
  const ReadingRules& rules_;
  std::vector<std::set<std::string>> open_;  // The keys of each object so far.
  size_t values_ = 0;
};

class JsonReader : public Archive {
 public:
  JsonReader(const Parsed& root, const ReadingRules& rules)
      : Archive(Mode::reading), rules_(rules), places_{{&root}} {}

  void boolean(bool& value) override { value = expect(here().is_boolean(), "true or false"); }
  void string(std::string& value) override { value = expect(here().is_string(), "a string"); }

  void number(double& value) override {
    const bool is_nan = rules_.reads_null_as_nan && here().is_null();
    value = is_nan ? NAN : expect(here().is_number(), "a number").get<double>();
  }

  void integer(int64_t& value, int64_t least, int64_t most) override {
    const double number = here().is_number() ? here().get<double>() : NAN;
    if (!(number == std::trunc(number) && number >= static_cast<double>(least) &&
          number <= static_cast<double>(most) && number < 0x1p63)) {
      expect(false, text("a whole number from {} to {}", least, most));
    }
    value = here();
  }

  void choice(size_t& index, Names names) override {
    index = position_among(expect(here().is_string(), "a string"), names);
  }

  bool unless_null(bool /*is_present*/, const Body& body) override {
    if (!here().is_null()) body();
    return !here().is_null();
  }

  void array(size_t /*size*/, Count count, const Indexed& resize, const Indexed& element) override {
    const Parsed& items = expect(here().is_array(), "a list");
    if (items.size() < count.least) refuse(text("it needs {} or more entries", count.least));
    if (items.size() > count.most) refuse(text("it has more than {} entries", count.most));
    resize(items.size());
    for (size_t i = 0; i < items.size(); ++i) within({&items[i], {}, i}, [&] { element(i); });
  }

  void map(const std::vector<std::string>& /*keys*/,
           const std::function<void(const std::string&)>& element) override {
    for (const auto& item : expect(here().is_object(), "an object").items()) {
      within({&item.value(), item.key()}, [&] { element(item.key()); });
    }
  }

  void members(std::string_view /*type_name*/, const Body& body) override {
    const Parsed& object = expect(here().is_object(), "an object");
    body();
    if (!rules_.refuses_unknown_members) return;
    const std::vector<std::string_view>& known = places_.back().known_keys;
    for (const auto& item : object.items()) {
      if (std::ranges::count(known, item.key())) continue;
      refuse(text("\"{:.80}\" is not one of its members, which are {}", item.key(), joined(known)));
    }
  }

  void member(const Member& member, const Body& body) override {
    places_.back().known_keys.push_back(member.key);
    if (const auto found = here().find(member.key); found != here().end()) {
      within({&*found, member.key}, body);
    } else if (member.is_required) {
      refuse(text("\"{}\" is missing", member.key));
    }
  }

  void tagged(size_t /*index*/, Names tags, const Indexed& alternative) override {
    if (!here().is_object() || here().size() != 1) {
      expect(false, text("an object with one of the members {}", joined(tags)));
    }
    const size_t index = position_among(here().begin().key(), tags);
    within({&here().front(), tags[index]}, [&] { alternative(index); });
  }

  void untagged(size_t /*index*/, size_t /*count*/, const std::function<size_t(Kind)>& choose,
                const Indexed& alternative) override {
    const Parsed& value = here();
    alternative(choose(value.is_null()      ? Kind::null
                       : value.is_boolean() ? Kind::boolean
                       : value.is_number()  ? Kind::number
                       : value.is_string()  ? Kind::string
                       : value.is_array()   ? Kind::array
                                            : Kind::object));
  }

  [[noreturn]] void refuse(const std::string& why) const override {
    std::string path;
    for (const Place& place : std::span(places_).subspan(1)) {
      path += place.index ? text("[{}]", *place.index)
                          : text("{}{:.80}", path.empty() ? "" : ".", place.key);
    }
    throw BadInput(path.empty() ? why : text("{}: {}", path, why));
  }

 private:
  struct Place {
    const Parsed* value;
    std::string_view key;
    std::optional<size_t> index;
    std::vector<std::string_view> known_keys;
  };

  const Parsed& here() const { return *places_.back().value; }

  const Parsed& expect(bool holds, std::string_view what) const {
    if (holds) return here();
    JsonReader::refuse(text("it must be {}", what));
  }

  size_t position_among(const std::string& name, Names names) const {
    if (const std::optional<size_t> position = position_of(name, names)) return *position;
    JsonReader::refuse(text("\"{:.80}\" is not one of {:.300}", name, joined(names)));
  }

  void within(Place place, const Body& body) {
    places_.push_back(std::move(place));
    body();
    places_.pop_back();
  }

  const ReadingRules& rules_;
  std::vector<Place> places_;
};

}  // namespace

void Archive::refuse(const std::string& why) const { throw std::logic_error(why); }

void read_json(std::string_view json, const Transfer& transfer, const ReadingRules& rules) {
  Screening screening(json, rules);
  Parsed::sax_parse(json, &screening);
  const Parsed root = Parsed::parse(json);
  JsonReader reader(root, rules);
  transfer(reader);
}

void transfer(Archive& archive, float& value) {
  double wide = value;
  if (archive.is_writing()) {
    const double brief = std::strtod(text("{}", value).c_str(), nullptr);
    if (static_cast<float>(brief) == value) wide = brief;
  }
  archive.number(wide);
  if (!archive.is_reading()) return;
  if (std::abs(wide) > std::numeric_limits<float>::max()) archive.refuse("it does not fit a float");
  value = static_cast<float>(wide);
}

}  // namespace tileproof
