#include "explain/diagnosis.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "judge/rules.h"
#include "plan/frame_text.h"

namespace tileproof::explain {
namespace {

// A crash that comes and goes can pass for a steady one until its needs are tested.
constexpr int kTriesWithoutANeed = 12;

struct Removal {
  const Need* need;
  Candidate frame;
  Seen seen = Seen::unjudged;
};

void try_all(std::vector<Removal>& removals, Inquiry& inquiry) {
  std::vector<Candidate> candidates;
  for (const Removal& each : removals) candidates.push_back(each.frame);
  const std::vector<Seen> seen = inquiry.test(candidates);
  for (size_t i = 0; i < seen.size(); ++i) removals[i].seen = seen[i];
}

std::vector<Removal> removals_from(const Frame& frame, Inquiry& inquiry) {
  std::vector<Removal> firsts;
  std::vector<Removal> others;
  for (const Need& each : all_needs()) {
    if (!each.is_in(frame, {})) continue;
    for (const Edit& edit : each.removals({})) {
      Candidate without = inquiry.edited(frame, edit);
      if (!without || each.is_in(*without, {})) continue;
      const bool is_first = firsts.empty() || firsts.back().need != &each;
      (is_first ? firsts : others).push_back({&each, std::move(without)});
    }
  }
  try_all(firsts, inquiry);
  // One that fails shows that the trait is no need, and another crash would add nothing to that.
  if (inquiry.symptom() != Symptom::wrong_values) {
    std::erase_if(others, [&](const Removal& each) {
      return std::ranges::find(firsts, each.need, &Removal::need)->seen == Seen::same;
    });
  }
  try_all(others, inquiry);
  std::ranges::move(others, std::back_inserter(firsts));
  return firsts;
}

std::set<const Need*> needs_by(const std::vector<Removal>& removals) {
  std::set<const Need*> needs;
  for (const Removal& each : removals) {
    if (each.seen == Seen::pass) needs.insert(each.need);
  }
  for (const Removal& each : removals) {
    if (each.seen == Seen::same) needs.erase(each.need);
  }
  std::set<const Need*> standing;
  for (const Removal& each : removals) {
    const auto went_too = [&](const Need* other) {
      return other != each.need && !other->hides_behind_others && !other->is_in(*each.frame, {});
    };
    if (each.seen != Seen::pass || !needs.contains(each.need)) continue;
    if (!each.need->hides_behind_others || std::ranges::none_of(needs, went_too))
      standing.insert(each.need);
  }
  return standing;
}

struct TriedValues {
  Values failing;
  Values passing;
};

TriedValues try_values(const Need& need, const Frame& frame, Inquiry& inquiry) {
  if (!need.values_in) return {};
  Values failing = need.values_in(frame);
  std::vector<Need::Variant> variants =
      need.variants ? need.variants(frame) : std::vector<Need::Variant>{};
  std::erase_if(variants, [&](auto& each) { return std::ranges::count(failing, each.value) > 0; });
  std::vector<Candidate> candidates;
  for (const Need::Variant& each : variants) candidates.push_back(inquiry.edited(frame, each.edit));
  const std::vector<Seen> seen = inquiry.test(candidates);
  Values passing;
  if (!need.usual_value.empty()) passing.push_back(need.usual_value);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (seen[i] == Seen::same) failing.push_back(variants[i].value);
    if (seen[i] == Seen::pass) passing.push_back(variants[i].value);
  }
  std::ranges::sort(failing);
  std::ranges::sort(passing);
  return {failing, passing};
}

// A path may get round the small frame, and not round another that the same fault spoils.
void try_paths(const Frame& frame, const std::vector<Removal>& removals, Inquiry& inquiry,
               FoundCause& cause) {
  std::vector<Candidate> candidates;
  for (const Path path : every<Path>()) candidates.emplace_back(frame)->path = path;
  const std::vector<Seen> seen = inquiry.test(candidates);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (seen[i] == Seen::unjudged) continue;
    const Path path = candidates[i]->path;
    std::vector<Candidate> others;
    for (const Removal& each : removals) {
      if (seen[i] == Seen::pass && each.seen == Seen::same)
        others.emplace_back(each.frame)->path = path;
    }
    const bool passes =
        seen[i] == Seen::pass && std::ranges::count(inquiry.test(others), Seen::same) == 0;
    cause.paths[std::string(name_of(path))] = passes ? Status::pass : Status::fail;
  }
}

std::string listed(std::vector<std::string> items, std::string_view last_word) {
  if (items.size() < 2) return joined(items);
  const std::string last = std::move(items.back());
  items.pop_back();
  return text("{} {} {}", joined(items), last_word, last);
}

bool has(const Values& values, const std::string& value) {
  return std::ranges::count(values, value) > 0;
}

// The names of programs say too little to tell two causes apart.
std::optional<std::string> telling_need_of(const FoundCause& cause) {
  for (const std::string& need : cause.needs) {
    if (need != kShaderCode || are_operations(values_of(cause, need)) || cause.needs.size() == 1)
      return need;
  }
  return std::nullopt;
}

bool covers(const FoundCause& wider, const FoundCause& other, const Frame& its_frame) {
  const auto is_shared = [&](const std::string& need) { return has(other.needs, need); };
  return !wider.needs.empty() && std::ranges::all_of(wider.needs, is_shared) &&
         has_needs(its_frame, wider);
}

}  // namespace

FoundCause diagnose(const Frame& frame, Inquiry& inquiry) {
  const Outcome failure = inquiry.failure_of(frame);
  FoundCause cause{.symptom = inquiry.symptom(),
                   .message = failure.message,
                   .rule_id = failure.cause.rule_id,
                   .rule = std::string(text_of_rule(failure.cause.rule_id)),
                   .basis = failure.cause.basis,
                   .call = failure.cause.call,
                   .engine_shaders = holds_engine_shaders(frame)};
  if (inquiry.symptom() != Symptom::wrong_values) inquiry.least_tries = kTriesWithoutANeed;
  const std::vector<Removal> removals = removals_from(frame, inquiry);
  std::set<const Need*> needs = needs_by(removals);
  try_paths(frame, removals, inquiry, cause);
  // A program that cannot do without its inputs has them as textures on that path.
  const Need* reading = need_named("attachment_read");
  const auto is_of_reading = [&](const Removal& each) {
    return each.need == reading && each.seen != Seen::unjudged;
  };
  const auto sampled = cause.paths.find("sampled");
  if (reading->is_in(frame, {}) && std::ranges::none_of(removals, is_of_reading) &&
      sampled != cause.paths.end() && sampled->second == Status::pass)
    needs.insert(reading);
  // Only the format and the size that a program was written for show all that it computes.
  const bool is_about_code = needs.contains(need_named(kShaderCode));
  for (const Need& each : all_needs()) {
    if (is_about_code && (each.name == "colour_format" || each.name == "odd_size")) continue;
    const bool has_no_usual_value =
        each.variants && each.removals({}).empty() && each.is_in(frame, {});
    if (!needs.contains(&each) && !has_no_usual_value) continue;
    const auto [failing, passing] = try_values(each, frame, inquiry);
    if (has_no_usual_value && passing.empty()) continue;
    cause.needs.push_back(each.name);
    if (!failing.empty()) cause.values[each.name] = failing;
    if (!passing.empty()) cause.passing_values[each.name] = passing;
  }
  inquiry.least_tries = 1;
  return cause;
}

Values values_of(const FoundCause& cause, const std::string& need) {
  const auto found = cause.values.find(need);
  return found == cause.values.end() ? Values{} : found->second;
}

bool has_need(const Frame& frame, const FoundCause& cause, const std::string& need) {
  const Need* known = need_named(need);
  return known && known->is_in(frame, values_of(cause, need));
}

bool has_needs(const Frame& frame, const FoundCause& cause) {
  return std::ranges::all_of(cause.needs, [&](auto& need) { return has_need(frame, cause, need); });
}

std::string title_of(const FoundCause& cause, const std::string& need) {
  const Values values = values_of(cause, need);
  const std::string& title = need_named(need)->title;
  if (values.empty()) return title;
  if (need != kShaderCode) return text("{} {}", title, listed(values, "or"));
  return are_operations(values) ? text("{} with {}", title, listed(values, "and"))
                                : text("the {} shader", listed(values, "or"));
}

std::string title_of(const FoundCause& cause) {
  if (cause.any_frame) return cause.rate ? "any frame, now and then" : "any frame";
  if (cause.needs.empty()) return "no trait that can be tested";
  std::vector<std::string> titles;
  for (const std::string& need : cause.needs) titles.push_back(title_of(cause, need));
  return listed(titles, "and");
}

bool are_alike(const FoundCause& one, const Frame& its_frame, const FoundCause& other,
               const Frame& other_frame) {
  if (one.symptom != other.symptom || one.mode != other.mode) return false;
  if (covers(one, other, other_frame) || covers(other, one, its_frame)) return true;
  const std::optional<std::string> need = telling_need_of(one);
  if (need != telling_need_of(other)) return false;
  if (!need)
    return one.any_frame == other.any_frame && one.rate.has_value() == other.rate.has_value();
  const Values values = values_of(one, *need);
  const Values others = values_of(other, *need);
  // Most programs convert what they show.
  const auto is_shared = [&](auto& each) {
    return has(others, each) && !each.starts_with("Convert");
  };
  const size_t shared = std::ranges::count_if(values, is_shared);
  const size_t enough = *need == kShaderCode ? (std::min(values.size(), others.size()) + 1) / 2 : 1;
  return (values.empty() && others.empty()) || shared >= std::max<size_t>(enough, 1);
}

void merge_needs(FoundCause& kept, const FoundCause& other) {
  std::erase_if(kept.needs, [&](const std::string& need) { return !has(other.needs, need); });
  std::erase_if(kept.values, [&](const auto& each) { return !has(kept.needs, each.first); });
  for (auto& [need, values] : kept.values) {
    const Values more = values_of(other, need);
    if (need == kShaderCode && (are_operations(values) || are_operations(more))) {
      if (!are_operations(values)) values = more;
      if (are_operations(more)) std::erase_if(values, [&](auto& each) { return !has(more, each); });
      continue;
    }
    std::set<std::string> all(values.begin(), values.end());
    all.insert(more.begin(), more.end());
    values.assign(all.begin(), all.end());
  }
  for (auto& [need, values] : kept.passing_values) {
    const auto others = other.passing_values.find(need);
    std::erase_if(values, [&](const std::string& each) {
      return others == other.passing_values.end() || !has(others->second, each);
    });
  }
  const auto has_none = [](const auto& each) { return each.second.empty(); };
  std::erase_if(kept.values, has_none);
  std::erase_if(kept.passing_values, has_none);
  for (const auto& [path, status] : other.paths)
    kept.paths[path] = std::max(kept.paths[path], status);
}

}  // namespace tileproof::explain
