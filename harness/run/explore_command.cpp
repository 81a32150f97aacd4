// An exploration is a run whose cases come in rounds. Each round has new workers and forgets the
// frames that passed, so that neither memory nor the folder grows.

#include <set>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "explore/seeds.h"
#include "run/commands.h"
#include "run/evidence.h"
#include "run/selection.h"
#include "run/sitting.h"

namespace tileproof {
namespace {

constexpr uint64_t kRoundFrames = 1000;
constexpr int kDefaultFrames = 1000;
// No round begins after so many.
constexpr size_t kMostFailures = 1000;

template <class Number>
void require_same(const char* option, const std::optional<Number>& given,
                  const std::optional<Number>& before) {
  if (given && given != before) {
    throw BadInput(
        text("the exploration began without {} {} and cannot go on with it", option, *given));
  }
}

void inherit_exploration(const Results& earlier, const ExploreOptions& given,
                         Selection& selection) {
  if (!earlier.explored) throw BadInput("the run is no exploration; `run --resume` finishes it");
  inherit_options(earlier, selection);
  const Selection& before = earlier.selection;
  if (before.frames ? *before.frames < 1 : !(before.minutes > 0.0))
    throw BadInput("the exploration's results.json does not say when it is to end");
  require_same("--seed", given.seed, std::optional(earlier.explored->seed));
  require_same("--frames", given.frames, before.frames);
  require_same("--minutes", given.minutes, before.minutes);
  require_same("--shard", selection.shard, before.shard);
  selection.frames = before.frames;
  selection.minutes = before.minutes;
  selection.shard = before.shard;
}

void remove_repeats(std::vector<std::string>& lines) {
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

class Exploration {
 public:
  Exploration(ResultFolder& folder, RunOptions& options, ResultFolder::Earlier& earlier)
      : folder_(folder),
        options_(options),
        earlier_(earlier),
        results_(earlier.results),
        explored_(*results_.explored),
        shard_(shard_numbers(options.selection.shard.value_or("1/1"))) {
    const Selection& selection = options.selection;
    if (selection.minutes) deadline_ = now() + *selection.minutes * 60 - results_.cost.seconds;
    if (selection.frames) {
      own_frames_ = (*selection.frames + shard_.parts - shard_.part) / shard_.parts;
      if (own_frames_ == 0)
        throw BadInput(
            text("shard {} is empty: only {} frames", *selection.shard, *selection.frames));
    }
  }

  // Returns the last round's.
  Agenda go_on() {
    // Even with nothing left to do it opens the device, to see that it is the same.
    Agenda agenda = take_up_round();
    while (true) {
      supervise(*suite_, options_, agenda, folder_, results_);
      if (results_.unfinished() > 0 || !end_round()) return agenda;
      options_.overwrite = false;
      agenda = {.cases = deal_round(dealt()),
                .careful = agenda.careful,
                .deadline = deadline_,
                .follows_another = true};
    }
  }

 private:
  uint64_t dealt() const { return explored_.unlisted() + results_.selected.size(); }

  // The one that holds this shard's frame of that number.
  void make_suite(uint64_t number) {
    const uint64_t first = number / kRoundFrames * kRoundFrames;
    options_.selection.seeds =
        explore::seeds_of(explored_.seed, {first * shard_.parts + shard_.part - 1, shard_.parts,
                                           std::min(kRoundFrames, own_frames_ - first)});
    suite_.emplace(source_of(options_.selection));
    results_.layout = suite_->layout();
  }

  std::vector<size_t> deal_round(uint64_t first) {
    make_suite(first);
    std::vector<size_t> indices;
    for (const CaseInfo& info : suite_->cases()) {
      indices.push_back(indices.size());
      results_.selected.push_back(info.name);
    }
    return indices;
  }

  Agenda take_up_round() {
    std::vector<size_t> indices;
    if (dealt() == 0 && !explored_.is_over) {
      indices = deal_round(0);
    } else {
      make_suite(std::min(std::max<uint64_t>(dealt(), 1), own_frames_) - 1);
      for (size_t index = 0; index < suite_->cases().size(); ++index) {
        // A file has those with no result first, so each goes back to its place in the round.
        const std::string& name = suite_->cases()[index].name;
        if (std::erase(results_.selected, name) == 0) continue;
        results_.selected.push_back(name);
        indices.push_back(index);
      }
    }
    Agenda agenda = take_up(*suite_, indices, earlier_, options_, folder_);
    agenda.deadline = deadline_;
    return agenda;
  }

  size_t failures() const {
    return std::ranges::count_if(results_.cases,
                                 [](const auto& each) { return is_failing(each.second.status); });
  }

  // Says whether another is to follow.
  bool end_round() {
    if (explored_.is_over) return false;
    const bool was_cut_short = dealt() % kRoundFrames != 0;
    explored_.is_over =
        dealt() >= own_frames_ || was_cut_short || (deadline_ && now() >= *deadline_);
    if (!explored_.is_over && failures() >= kMostFailures) {
      explored_.is_over = true;
      results_.notes.push_back(text("it ended early, since {} of {} frames had failed",
                                    with_commas(failures()), with_commas(dealt())));
    }
    if (!explored_.is_over || dealt() > kRoundFrames) forget_all_but_failures();
    if (!explored_.is_over && options_.fail_fast && failures() > failures_before_) {
      results_.stopped = kStoppedAtFirstFailure;
      return false;
    }
    return !explored_.is_over;
  }

  void forget_all_but_failures() {
    std::erase_if(results_.selected, [&](const std::string& name) {
      const CaseRecord& record = results_.cases.at(name);
      if (is_failing(record.status)) return false;
      ++(record.status == Status::skip ? explored_.skipped : explored_.passed);
      remove_evidence(options_.out, record);
      return results_.cases.erase(name) > 0;
    });
    remove_repeats(results_.notes);
    remove_repeats(results_.stray_faults);
  }

  ResultFolder& folder_;
  RunOptions& options_;
  ResultFolder::Earlier& earlier_;
  Results& results_;
  Explored& explored_;
  const Shard shard_;
  const size_t failures_before_ = failures();
  uint64_t own_frames_ = UINT64_MAX;
  std::optional<double> deadline_;
  std::optional<Suite> suite_;
};

Exit explore_into(ResultFolder& folder, RunOptions options, const ExploreOptions& exploring,
                  bool resuming) {
  Selection& selection = options.selection;
  if (selection.shard) selection.shard = plain_shard(*selection.shard);
  ResultFolder::Earlier earlier;
  Results& results = earlier.results;
  if (resuming) {
    earlier = folder.read();
    inherit_exploration(results, exploring, selection);
  } else {
    selection.minutes = exploring.minutes;
    if (!exploring.minutes) selection.frames = exploring.frames.value_or(kDefaultFrames);
    results = new_results(selection);
    results.explored = Explored{exploring.seed.value_or(0)};
  }
  const Agenda agenda = Exploration(folder, options, earlier).go_on();
  return end_sitting(folder, options, agenda, results);
}

}  // namespace

Exit explore_command(RunOptions options, const ExploreOptions& exploring) {
  return hold_sitting(std::move(options), [&](ResultFolder& folder, RunOptions own, bool resuming) {
    return explore_into(folder, std::move(own), exploring, resuming);
  });
}

}  // namespace tileproof
