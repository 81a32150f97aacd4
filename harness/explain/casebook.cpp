#include "explain/casebook.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/clock.h"
#include "explain/plain.h"
#include "explain/prover.h"
#include "explain/shrink.h"

namespace tileproof::explain {
namespace {

constexpr int kTriesAtFirst = 2;
constexpr int kTriesToBeSteady = 12;
constexpr int kTriesOfAFrequentFailure = 5;
constexpr int kTriesOfACase = 60;
constexpr int kTriesOfASmallFrame = 400;
// A frame may have several causes, which are found one after another.
constexpr int kMostCausesOfACase = 3;

bool is_steady(const Rate& rate) { return rate.failures > 0 && rate.failures == rate.tries; }

// Adds its time to a figure, however it ends.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += now() - start_; }

 private:
  double& seconds_;
  double start_ = now();
};

class Explainer {
 public:
  Explainer(Casebook& casebook, Notebook& notebook, const std::function<void()>& changed)
      : casebook_(casebook),
        causes_(casebook.explanation.causes),
        notebook_(notebook),
        changed_(changed),
        prover_(casebook, notebook) {}

  void run() {
    for (size_t cause = 0; cause < causes_.size(); ++cause) gather(cause);
    std::vector<Failure*> put_off;
    // What was under way goes on first, since the next would take its place.
    for (Failure& failure : casebook_.failures) {
      const std::optional<UnderWay>& earlier = casebook_.explanation.under_way;
      has_patience_ = earlier && earlier->name == failure.name;
      if (has_patience_) explain(failure);
    }
    has_patience_ = false;
    for (Failure& failure : casebook_.failures) {
      const double start = now();
      try {
        explain(failure);
      } catch (const PutOff&) {
        seconds_put_off_[failure.name] = now() - start;
        put_off.push_back(&failure);
      }
    }
    has_patience_ = true;
    // These may take all the time that is left.
    const auto is_open = [&](const Failure* each) { return !explained_.contains(each->name); };
    if (std::ranges::any_of(put_off, is_open)) prove_remedies(false);
    for (Failure* failure : put_off) explain(*failure);
    prove_remedies(true);
    casebook_.explanation.under_way.reset();
    casebook_.explanation.finished = true;
  }

 private:
  // A failure that comes seldom takes many times as long, so all others go first.
  struct PutOff {};

  void put_off_if_rare(const Rate& rate, const Inquiry& inquiry) const {
    const int tries_for_each = inquiry.symptom() == Symptom::hang ? 1 : kTriesOfAFrequentFailure;
    if (!has_patience_ && rate.failures * tries_for_each < std::max(rate.tries, 1)) throw PutOff{};
  }

  void prove_remedies(bool are_all_known) {
    for (size_t cause = 0; cause < causes_.size(); ++cause) {
      const Stopwatch watch(causes_[cause].seconds);
      for (const Remedy& remedy : remedies_for(causes_[cause]))
        prover_.prove(cause, remedy, are_all_known);
      changed_();
    }
  }

  void explain(Failure& failure) {
    for (int found = 0; found < kMostCausesOfACase && !explained_.contains(failure.name); ++found) {
      if (!investigate(failure)) return;
    }
  }

  // Then it proves the narrowest remedy, so that there is advice however soon the time runs out.
  void gather(size_t index) {
    FoundCause& cause = causes_[index];
    const Stopwatch watch(cause.seconds);
    if (cause.any_frame && cause.rate) notebook_.confirmations = 3;
    note_explained();
    std::vector<const Failure*> candidates;
    for (const Failure& each : casebook_.failures) {
      if (!explained_.contains(each.name)) candidates.push_back(&each);
    }
    prover_.gather(index, candidates);
    note_explained();
    if (!cause.needs.empty())
      prover_.prove(index, doing_without(cause, needs_to_do_without(cause)[0]), false);
    changed_();
  }

  void note_explained() {
    for (const FoundCause& each : causes_) explained_.insert(each.cases.begin(), each.cases.end());
  }

  // The frame to begin with, which has been seen to fail. That is the plainest, if it does.
  Candidate starting_point(const Failure& failure, Inquiry& inquiry) {
    const Candidate own = failure.frame();
    if (!own) return {};
    const std::optional<UnderWay>& earlier = casebook_.explanation.under_way;
    if (earlier && earlier->name == failure.name &&
        inquiry.rate_of(*casebook_.under_way, kTriesOfACase).failures > 0)
      return casebook_.under_way;
    const Frame rest = prover_.avoiding_causes(*own, inquiry);
    const Frame& frame = rest != *own && has_failed(inquiry.test(rest)) ? rest : *own;
    // Only wrong values can come by chance, and each crash costs a process.
    const Rate at_first =
        inquiry.rate_of(frame, inquiry.symptom() == Symptom::crash ? 1 : kTriesAtFirst);
    const bool seems_steady = failure.status != Status::flake && is_steady(at_first);
    put_off_if_rare(at_first, inquiry);
    if (plainest_tried_.emplace(frame.path, inquiry.symptom(), seems_steady).second) {
      Frame plainest = plainest_frame(frame.path);
      const bool may_be_rare = !seems_steady && inquiry.symptom() != Symptom::hang &&
                               !std::exchange(has_tried_often_[inquiry.symptom()], true);
      const Rate rate =
          inquiry.rate_of(plainest, may_be_rare ? kTriesOfASmallFrame : kTriesAtFirst);
      if (rate.failures >= std::min(rate.tries, 2) && rate.failures > 0) return plainest;
    }
    // Where some failures have not come again, the rest are not likely to.
    const int tries = std::max(kTriesOfACase >> gone_failures_, 2 * kTriesAtFirst);
    if (seems_steady || inquiry.rate_of(frame, tries).failures > 0) return frame;
    gone_failures_ += tries > 2 * kTriesAtFirst;
    return {};
  }

  // With as few claims as it takes, and as repair would leave it. Otherwise any edit would seem to
  // help.
  static bool prepare(Frame& frame, Inquiry& inquiry) {
    std::vector<Edit> edits = ways_to_drop_claims(frame);
    if (edits.empty()) edits.emplace_back([](Frame&) {});
    for (const Edit& edit : edits) {
      Candidate simpler = inquiry.edited(frame, edit);
      if (inquiry.test(simpler) != Seen::same) continue;
      frame = std::move(*simpler);
      return true;
    }
    return false;
  }

  FoundCause shrink_and_diagnose(Frame& frame, Inquiry& inquiry) const {
    for (;;) {
      const bool came_and_went = inquiry.comes_and_goes();
      shrink(frame, inquiry);
      if (inquiry.symptom() == Symptom::wrong_values) inquiry.try_afresh(frame);
      // Each try of a large frame takes a second on some devices.
      const bool is_large = need_named("large_target")->is_in(frame, {});
      Rate rate = inquiry.rate_of(frame, is_large ? 2 * kTriesAtFirst : kTriesToBeSteady);
      if (!is_steady(rate)) {
        put_off_if_rare(rate, inquiry);
        rate = inquiry.rate_of(frame, kTriesOfASmallFrame);
      }
      if (!is_steady(rate)) inquiry.allow_for(rate);
      // What seemed to pass may only have been lucky. Each further round would make it rarer still.
      if (!came_and_went && inquiry.comes_and_goes()) continue;
      FoundCause cause = diagnose(frame, inquiry);
      if (inquiry.has_wavered() && !inquiry.comes_and_goes()) {
        inquiry.allow_for({1, 4});
        continue;
      }
      if (!is_steady(rate)) cause.rate = rate;
      cause.any_frame =
          cause.needs.empty() && inquiry.test(plainest_frame(frame.path)) == Seen::same;
      return cause;
    }
  }

  // False if nothing more can be learnt from it.
  bool investigate(Failure& failure) {
    const double start = now() - std::exchange(seconds_put_off_[failure.name], 0);
    Inquiry first(notebook_, failure.symptom(), std::nullopt, failure.mode);
    Candidate frame = starting_point(failure, first);
    if (!frame) return false;
    const bool is_its_own = *frame != plainest_frame(frame->path);
    const Outcome outcome = first.failure_of(*frame);
    Inquiry inquiry(notebook_, *outcome.symptom, outcome.cause.basis, failure.mode);
    if (const Rate rate = inquiry.rate_of(*frame, 1); !is_steady(rate)) inquiry.allow_for(rate);
    if (!prepare(*frame, inquiry)) return false;

    casebook_.explanation.under_way = {failure.name};
    Frame& small = casebook_.under_way.emplace(std::move(*frame));
    FoundCause cause = shrink_and_diagnose(small, inquiry);
    cause.mode = failure.mode;
    cause.seconds = now() - start;
    causes_.push_back(std::move(cause));
    casebook_.small_frames.push_back(small);
    const size_t known = causes_.size() - 1;
    const size_t index = merge_last();
    if (is_its_own) {
      failure.small_frame = small;
      causes_[index].shrunk.push_back(failure.name);
    }
    casebook_.explanation.under_way.reset();

    // No remedy has shown that it belongs there, but it was shrunk to that.
    const FoundCause& entered = causes_[index];
    const Candidate own = failure.frame();
    if (is_its_own && !entered.any_frame &&
        (index < known || entered.needs.empty() || !own || !has_needs(*own, entered)))
      prover_.add_case(causes_[index], failure);
    gather(index);
    return true;
  }

  // Makes one of the newest cause and all that are like it, and gives its place.
  size_t merge_last() {
    std::vector<Frame>& frames = casebook_.small_frames;
    size_t index = causes_.size() - 1;
    bool has_new_needs = true;
    for (size_t other = index; other-- > 0;) {
      if (!are_alike(causes_[other], frames[other], causes_[index], frames[index])) continue;
      const FoundCause earlier = causes_[other];
      const FoundCause later = causes_[index];
      const bool is_simpler = later.needs.size() < earlier.needs.size();
      FoundCause& merged = causes_[other] = is_simpler ? later : earlier;
      if (is_simpler) frames[other] = frames[index];
      merge_needs(merged, is_simpler ? earlier : later);
      merged.frame = earlier.frame;
      merged.cases = earlier.cases;
      merged.cases.insert(merged.cases.end(), later.cases.begin(), later.cases.end());
      merged.shrunk = earlier.shrunk;
      merged.shrunk.insert(merged.shrunk.end(), later.shrunk.begin(), later.shrunk.end());
      merged.seconds = earlier.seconds + later.seconds;
      has_new_needs =
          !later.cases.empty() || std::tie(merged.needs, merged.values, merged.paths) !=
                                      std::tie(earlier.needs, earlier.values, earlier.paths);
      causes_.erase(causes_.begin() + index);
      frames.erase(frames.begin() + index);
      index = other;
    }
    if (!has_new_needs) return index;
    FoundCause& own = causes_[index];
    own.title = title_of(own);
    own.remedies.clear();
    own.proofs.clear();
    own.untried.clear();
    for (const Remedy& remedy : remedies_for(own)) own.untried[remedy.name] = 0;
    return index;
  }

  Casebook& casebook_;
  std::vector<FoundCause>& causes_;
  Notebook& notebook_;
  const std::function<void()>& changed_;
  Prover prover_;
  std::set<std::string> explained_;
  std::map<std::string, double> seconds_put_off_;
  std::set<std::tuple<Path, Symptom, bool>> plainest_tried_;
  std::map<Symptom, bool> has_tried_often_;
  int gone_failures_ = 0;
  bool has_patience_ = false;
};

}  // namespace

void explain_failures(Casebook& casebook, Notebook& notebook,
                      const std::function<void()>& changed) {
  Explainer(casebook, notebook, changed).run();
}

}  // namespace tileproof::explain
