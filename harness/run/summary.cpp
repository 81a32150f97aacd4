#include "run/summary.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "run/console.h"
#include "run/device_text.h"

namespace tileproof {
namespace {

constexpr size_t kFailuresShown = 4;
constexpr size_t kCausesShown = 3;
constexpr size_t kRemediesShown = 3;
constexpr size_t kLongestSentence = 400;

using Records = std::vector<const CaseRecord*>;

std::string cases(size_t count) {
  return text("{} case{}", with_commas(count), count == 1 ? "" : "s");
}

std::string shortened(const std::string& sentence) {
  if (sentence.size() <= kLongestSentence) return sentence;
  return sentence.substr(0, kLongestSentence) + "...";
}

// Such as "fail (spec)" or "crash (blame: host)".
std::string status_and_cause(const CaseRecord& record) {
  const Cause& cause = record.cause;
  std::vector<std::string> remarks;
  if (cause.basis) remarks.emplace_back(name_of(*cause.basis));
  if (cause.blame && cause.blame != Blame::driver) {
    remarks.push_back(text("blame: {}", name_of(*cause.blame)));
  }
  if (record.mode) remarks.push_back(text("{} rendering", name_of(*record.mode)));
  const std::string_view status = name_of(record.status);
  return remarks.empty() ? std::string(status) : text("{} ({})", status, joined(remarks));
}

// The first of each group comes before the second of any, to show as much as possible.
void print_failures(const Records& failures, const std::string& folder, size_t most) {
  Records shown;
  Records others;
  std::set<std::string> groups;
  for (const CaseRecord* record : failures) {
    (groups.insert(group_of(record->name)).second ? shown : others).push_back(record);
  }
  shown.insert(shown.end(), others.begin(), others.end());
  shown.resize(std::min(shown.size(), most));
  for (const CaseRecord* record : shown) {
    print_line(text("{}: {}", status_and_cause(*record), record->name));
    print_line("  " + shortened(record->message));
    if (!record->frame.empty()) print_line(text("  frame: {}/{}", folder, record->frame));
    print_line("  $ " + record->reproduce);
  }
  if (failures.size() > shown.size()) {
    print_line(text("... and {} more", with_commas(failures.size() - shown.size())));
  }
  print_line("");
}

std::string paths_with(const FoundCause& cause, Status wanted) {
  std::vector<std::string> paths;
  for (const auto& [path, status] : cause.paths) {
    if (status == wanted) paths.push_back(path);
  }
  return joined(paths);
}

void print_cause(const FoundCause& cause, const std::string& folder) {
  const std::string in_mode = cause.mode.empty() ? "" : text(", in {} rendering", cause.mode);
  const std::string whose = cause.cases.empty() ? "further cause of " + cases(cause.shrunk.size())
                                                : "cause of " + cases(cause.cases.size());
  print_line(text("{}: {}{}", whose, shortened(cause.title), in_mode));
  print_line("  " + shortened(cause.message));
  if (cause.rate)
    print_line(text("  it comes and goes: {} of {} tries failed", cause.rate->failures,
                    cause.rate->tries));
  const std::string passing = paths_with(cause, Status::pass);
  if (!passing.empty())
    print_line(text("  fails on {}; passes on {}", paths_with(cause, Status::fail), passing));
  // Of several paths, the line above has told.
  std::vector<std::string> remedies;
  bool has_a_path = false;
  for (const std::string& name : cause.remedies) {
    const bool is_another_path = name.starts_with("path.") && std::exchange(has_a_path, true);
    if (!is_another_path && remedies.size() < kRemediesShown && cause.proofs.contains(name))
      remedies.push_back(cause.proofs.at(name).text);
  }
  for (const std::string& each : remedies) print_line("  proved: " + shortened(each));
  print_line(text("  frame: {}/{}{}", folder, cause.frame,
                  cause.engine_shaders ? ", which holds your engine's own shaders" : ""));
}

// Empty if none of the failures is the layout's.
std::string layouts_share(const Records& failures, bool had_generated_functions) {
  std::map<std::string, std::set<std::string>> fields;
  size_t count = 0;
  for (const CaseRecord* record : failures) {
    if (record->cause.blame != Blame::layout) continue;
    ++count;
    const auto found = record->metrics.find("wrong_fields");
    const auto* names = found == record->metrics.end()
                            ? nullptr
                            : std::get_if<std::vector<std::string>>(&found->second);
    if (names) fields[record->cause.function].insert(names->begin(), names->end());
  }
  if (count == 0) return "";
  std::vector<std::string> wrong;
  for (const auto& [function, names] : fields) {
    wrong.push_back(text("{} is wrong for {}; ", function.empty() ? "a function" : function,
                         joined(std::vector(names.begin(), names.end()))));
  }
  return text("{}its own functions fail {}, {}", joined(wrong, ""), cases(count),
              had_generated_functions
                  ? "which is no verdict on the device"
                  : "or else the driver does, which only a newly built bundle can tell");
}

struct Verdict {
  Exit exit;
  const char* word;
  std::string reason;
};

Verdict judge(const Results& results, size_t failing, size_t skipped) {
  const size_t checked =
      results.cases.size() + results.explored.value_or(Explored{}).unlisted() - skipped;
  if (results.stopped == kStoppedAtFirstFailure) {
    return {Exit::something_failing, "FAIL", "stopped at the first failure"};
  }
  if (!results.complete()) {
    return {Exit::unfinished, "INCOMPLETE",
            text("{}; {} failing so far, and --resume {}",
                 shortened(results.stopped.value_or("stopped")), with_commas(failing),
                 results.explored ? "goes on" : "runs the other " + cases(results.unfinished()))};
  }
  if (results.selection.dry_run && checked > 0) {
    if (failing == 0 && !results.stray_faults.empty()) {
      return {Exit::something_failing, "FAIL",
              "the driver broke down outside the cases; no picture was judged"};
    }
    if (failing == 0) {
      return {Exit::nothing_failing, "RAN",
              text("nothing broke down in {}; no picture was judged", cases(checked))};
    }
    return {
        Exit::something_failing, "FAIL",
        text("{} of {} broke down; no picture was judged", with_commas(failing), cases(checked))};
  }
  if (failing > 0) {
    return {Exit::something_failing, "FAIL",
            text("{} failing of {} checked", with_commas(failing), cases(checked))};
  }
  if (checked == 0) return {Exit::unfinished, "NOTHING CHECKED", "every case was skipped"};
  return {Exit::nothing_failing, "PASS", text("nothing failing in {} checked", cases(checked))};
}

std::string modes_in_words(const Rendering& rendering) {
  std::vector<std::string_view> names;
  for (const Mode mode : rendering.modes) names.push_back(name_of(mode));
  std::string words = names.empty() ? "the driver's choice" : joined(names, " and ");
  if (names.size() == 1) words += " only";
  if (!rendering.user_settings.empty()) words += ", with your " + settings_in_words(rendering);
  return words;
}

}  // namespace

void print_causes(const Explanation& explanation, const std::string& folder, size_t most) {
  std::vector<const FoundCause*> causes;
  for (const FoundCause& each : explanation.causes) causes.push_back(&each);
  std::ranges::sort(causes, {},
                    [](auto* each) { return std::pair(-std::ssize(each->cases), each); });
  for (size_t i = 0; i < std::min(causes.size(), most); ++i) print_cause(*causes[i], folder);
  if (causes.size() > most) print_line(text("... and {} more", causes.size() - most));
  if (!causes.empty()) print_line("");
}

std::string causes_in_words(const Explanation& explanation, const std::string& folder) {
  std::string words = text("{} in {:.1f} s, in {}/{}", explanation.causes.size(),
                           explanation.seconds, folder, kCausesFile);
  if (!explanation.unexplained.empty())
    words += text("; {} unexplained", cases(explanation.unexplained.size()));
  return words + (explanation.finished ? "" : "; `tileproof explain` goes on");
}

Exit print_summary(const Results& results, const std::string& folder,
                   const Explanation& explanation) {
  std::map<Status, size_t> counts;
  Records failures;
  const CaseRecord* first_skip = nullptr;
  for (const std::string& name : results.selected) {
    const auto found = results.cases.find(name);
    if (found == results.cases.end()) continue;
    const CaseRecord& record = found->second;
    ++counts[record.status];
    if (is_failing(record.status)) failures.push_back(&record);
    if (record.status == Status::skip && !first_skip) first_skip = &record;
  }
  if (results.explored) {
    counts[Status::pass] += results.explored->passed;
    counts[Status::skip] += results.explored->skipped;
  }
  const size_t skipped = counts[Status::skip];
  std::vector<std::string> totals;
  for (const auto& [status, count] : counts) {
    if (count > 0) totals.push_back(text("{} {}", with_commas(count), name_of(status)));
  }
  if (const size_t not_run = results.not_run().size()) {
    totals.push_back(with_commas(not_run) + " not run");
  }

  print_causes(explanation, folder, kCausesShown);
  Records unexplained = failures;
  for (const FoundCause& cause : explanation.causes) {
    const std::set<std::string> names(cause.cases.begin(), cause.cases.end());
    std::erase_if(unexplained,
                  [&](const CaseRecord* record) { return names.contains(record->name); });
  }
  if (!unexplained.empty())
    print_failures(unexplained, folder, explanation.causes.empty() ? kFailuresShown : 1);
  const bool simulated = results.device && !results.device->simulation.empty();
  if (results.device) print_line("Device:  " + device_title(*results.device));
  if (simulated) print_line("         SIMULATED: " + results.device->simulation);
  if (results.rendering) print_line("Modes:   " + shortened(modes_in_words(*results.rendering)));
  print_line(text("Cases:   {} in {:.1f} s", joined(totals), results.cost.seconds));
  if (first_skip && skipped == results.cases.size()) {
    print_line("Skipped: " + shortened(first_skip->message));
  }
  const bool had_generated = results.users_layout && !results.users_layout->functions.empty();
  if (const std::string share = layouts_share(failures, had_generated); !share.empty())
    print_line("Layout:  " + shortened(share));
  for (const std::string& note : results.notes) print_line("Note:    " + shortened(note));
  const auto is_the_drivers = [](auto* each) { return each->cause.blame == Blame::driver; };
  if (!explanation.run.empty() && std::ranges::any_of(failures, is_the_drivers))
    print_line("Causes:  " + causes_in_words(explanation, folder));
  print_line(text("Results: {}/results.json", folder));
  const Verdict verdict = judge(results, failures.size(), skipped);
  print_line(text("{}{}{}: {}", verdict.word, results.selection.dry_run ? " (dry run)" : "",
                  simulated ? " (simulated)" : "", verdict.reason));
  return verdict.exit;
}

}  // namespace tileproof
