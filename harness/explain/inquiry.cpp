#include "explain/inquiry.h"

#include <algorithm>

#include "base/bytes.h"
#include "explain/needs.h"
#include "explain/repair.h"
#include "plan/frame_file.h"

namespace tileproof::explain {

Candidate Inquiry::edited(const Frame& frame, const Edit& edit) const {
  return repaired(frame, edit, notebook_.users_layout);
}

size_t Inquiry::width() const {
  return symptom_ == Symptom::crash || symptom_ == Symptom::hang ? 1 : notebook_.laboratory.width();
}

Inquiry::Subject Inquiry::subject_of(const Frame& frame) {
  std::string json = frame_on_one_line(frame);
  Notebook::Entry& entry = notebook_.entries[digest(bytes_of(json), digest(bytes_of(mode_)))];
  const auto has = [&](const char* need) { return need_named(need)->is_in(frame, {}); };
  return {
      std::move(json), &entry,
      symptom_ == Symptom::hang &&
          std::ranges::any_of(std::array{"large_target", "many_draws", "many_primitives"}, has)};
}

// Nothing while it takes more tries.
std::optional<Seen> Inquiry::verdict_on(const Notebook::Entry& entry) const {
  if (entry.is_unjudged) return Seen::unjudged;
  const Outcome& failure = entry.failure;
  const bool may_be_chance = failure.symptom == Symptom::wrong_values &&
                             !(comes_and_goes() && symptom_ == Symptom::wrong_values);
  const int enough = may_be_chance ? notebook_.confirmations + entry.passes : 1;
  if (entry.failures >= enough) {
    // What is legal must not come to stand for what breaks a rule.
    const bool is_weaker = basis_ == Basis::spec && failure.cause.basis != Basis::spec;
    return failure.symptom == symptom_ && !is_weaker ? Seen::same : Seen::other;
  }
  return entry.passes >= std::max(tries, least_tries) ? std::optional(Seen::pass) : std::nullopt;
}

// Where there is much room, tries that may turn out to be wanted cost no time.
int Inquiry::copies_of(const Notebook::Entry& entry, int room, int most_tries) const {
  const int so_far = entry.passes + entry.failures;
  const int wanted = std::min({room, so_far, most_tries - so_far});
  if (symptom_ == Symptom::hang) return 1;
  if (symptom_ == Symptom::wrong_values)
    return so_far == 0 ? std::min(room / 2, std::max(most_tries, notebook_.confirmations)) : wanted;
  // A rate counts each try, and a crash would cut short those beside it.
  return entry.failures > 0 ? 1 : std::max(wanted, room / 2);
}

void Inquiry::run(const std::vector<const Subject*>& subjects, int most_tries) {
  const auto room = static_cast<int>(notebook_.laboratory.width() / subjects.size());
  std::vector<Experiment> experiments;
  std::vector<Notebook::Entry*> entries;
  for (const Subject* each : subjects) {
    const int copies = std::max(copies_of(*each->entry, room, most_tries), 1);
    // A pipeline that is shared would not show a compiler that fails now and then.
    const bool compiles_anew =
        symptom_ != Symptom::wrong_values && each->entry->passes + copies > 1;
    experiments.insert(experiments.end(), copies, {each->json, compiles_anew, each->may_be_slow});
    entries.insert(entries.end(), copies, each->entry);
  }
  std::vector<Outcome> outcomes = notebook_.laboratory.judge(experiments, symptom_, mode_);
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].was_left_out) continue;
    ++notebook_.experiments;
    Notebook::Entry& entry = *entries[i];
    entry.passes += outcomes[i].passed;
    entry.is_unjudged = !outcomes[i].passed && !outcomes[i].symptom;
    if (outcomes[i].symptom) {
      ++entry.failures;
      entry.failure = std::move(outcomes[i]);
    }
    has_wavered_ |=
        entry.passes > 0 && entry.failure.symptom == symptom_ && symptom_ != Symptom::wrong_values;
  }
}

std::vector<Seen> Inquiry::test(const std::vector<Candidate>& candidates) {
  std::vector<Subject> subjects;
  for (const Candidate& each : candidates) subjects.push_back(each ? subject_of(*each) : Subject{});
  for (;;) {
    std::vector<const Subject*> open;
    for (const Subject& each : subjects) {
      const auto is_same = [&](const Subject* other) { return other->entry == each.entry; };
      if (each.entry && !verdict_on(*each.entry) && std::ranges::none_of(open, is_same))
        open.push_back(&each);
    }
    if (open.empty()) break;
    run(open, std::max(tries, least_tries));
  }
  std::vector<Seen> seen;
  for (const Subject& each : subjects)
    seen.push_back(each.entry ? *verdict_on(*each.entry) : Seen::unjudged);
  return seen;
}

Rate Inquiry::rate_of(const Frame& frame, int most_tries) {
  // Each crash costs a new process, and each hang a timeout.
  constexpr std::array kInARow{12, 5, 3, 1};
  constexpr std::array kInAll{12, 6, 4, 2};
  const auto kind = static_cast<size_t>(symptom_);
  const bool must_show_a_pass = comes_and_goes() && symptom_ != Symptom::hang;
  const int in_a_row = kInARow[must_show_a_pass ? 0 : kind];
  const Subject subject = subject_of(frame);
  const Notebook::Entry& entry = *subject.entry;
  while (!entry.is_unjudged && entry.passes + entry.failures < most_tries &&
         entry.failures < (entry.passes == 0 ? in_a_row : kInAll[kind])) {
    const int enough = entry.passes == 0 ? std::min(in_a_row, most_tries) : most_tries;
    run({&subject}, enough);
  }
  return {entry.failures, entry.passes + entry.failures};
}

void Inquiry::try_afresh(const Frame& frame) {
  const Subject subject = subject_of(frame);
  notebook_.laboratory.start_afresh();
  run({&subject}, 0);
}

const Outcome& Inquiry::failure_of(const Frame& frame) { return subject_of(frame).entry->failure; }

void Inquiry::allow_for(const Rate& rate) {
  // A frame that fails at that rate then passes for healthy once in some hundreds of times.
  constexpr int kExpectedFailures = 6;
  constexpr int kLeastTries = 16;
  constexpr int kMostTries = 400;
  tries = std::clamp(kExpectedFailures * rate.tries / std::max(rate.failures, 1), kLeastTries,
                     kMostTries);
}

}  // namespace tileproof::explain
