#include "explain/prover.h"

#include <algorithm>
#include <utility>

#include "explain/plain.h"
#include "explain/shrink.h"
#include "explore/random_frame.h"
#include "plan/frame_text.h"

namespace tileproof::explain {
namespace {

// Where a failure comes and goes, many frames make up for few tries of each.
constexpr int kMostTriesOfEach = 4;
constexpr uint32_t kRandomFrames = 128;
// Far from those that a short `explore` draws.
constexpr uint32_t kFirstRandomSeed = 0x70000000;
constexpr size_t kRandomFramesTried = 36;
constexpr int kRandomFramesWanted = 12;
constexpr int kRandomFramesNeeded = 4;

Seen first_judged(const std::vector<Frame>& frames, Inquiry& inquiry) {
  for (const Frame& each : frames) {
    if (const Seen seen = inquiry.test(each); seen != Seen::unjudged) return seen;
  }
  return Seen::unjudged;
}

bool fails_in_its_way(const Failure& failure, const FoundCause& cause) {
  return failure.mode == cause.mode &&
         (failure.symptom() == Symptom::wrong_values) == (cause.symptom == Symptom::wrong_values);
}

// So many that the device is kept busy, and so few that little is lost when the time runs out.
template <class Item>
void in_batches(std::span<const Item> items, size_t width,
                const std::function<bool(std::span<const Item>)>& goes_on) {
  for (size_t first = 0; first < items.size(); first += 2 * width) {
    if (!goes_on(items.subspan(first, std::min(2 * width, items.size() - first)))) return;
  }
}

// One such frame takes as long as all the others together, so it must have to do with the cause.
bool is_slow(const Frame& frame, const FoundCause& cause) {
  constexpr size_t kMostDraws = 10;
  constexpr size_t kMostWords = 6000;
  const auto needs = [&](std::string_view need) {
    return std::ranges::count(cause.needs, need) > 0;
  };
  size_t words = 0;
  for (const Program& each : programs_of(frame.plan)) words += each.spirv(Read::input).size();
  return (frame.plan.repetition && !needs("large_target")) ||
         (frame.plan.invocations().size() > kMostDraws && !needs("many_draws")) ||
         words > (needs(kShaderCode) ? 2 : 1) * kMostWords;
}

bool is_led_by_a_narrow_need(const FoundCause& cause) {
  return !cause.needs.empty() && need_named(cause.needs[0])->breadth == Breadth::narrow;
}

using Failures = std::span<const Failure* const>;

}  // namespace

Prover::Prover(Casebook& casebook, Notebook& notebook) : casebook_(casebook), notebook_(notebook) {
  for (const Failure& each : casebook.failures) failures_by_name_[each.name] = &each;
}

std::vector<const Failure*> Prover::members_of(const FoundCause& cause) const {
  std::vector<const Failure*> members;
  for (const std::string& name : cause.cases) members.push_back(failures_by_name_.at(name));
  return members;
}

Inquiry Prover::inquiry_into(const FoundCause& cause, int most_tries) const {
  Inquiry inquiry(notebook_, cause.symptom, std::nullopt, cause.mode);
  if (cause.rate) inquiry.allow_for(*cause.rate);
  inquiry.tries = std::min(inquiry.tries, most_tries);
  return inquiry;
}

Frame Prover::avoiding_causes(Frame frame, const Inquiry& inquiry, const FoundCause* spared) const {
  for (const FoundCause& cause : casebook_.explanation.causes) {
    for (const std::string& need : cause.needs) {
      if (&cause == spared || !has_needs(frame, cause)) break;
      const std::vector<Frame> ways = obeying(doing_without(cause, need), frame, inquiry);
      const auto keeps_needs = [&](const Frame& each) {
        return !spared || std::ranges::all_of(spared->needs, [&](const std::string& own) {
          return has_need(each, *spared, own) || !has_need(frame, *spared, own);
        });
      };
      if (const auto way = std::ranges::find_if(ways, keeps_needs); way != ways.end()) frame = *way;
    }
  }
  return frame;
}

// A frame with no claims, with plain programs or made small stands for one that a remedy cannot be
// applied to, if it fails too.
Seen Prover::try_on_stand_ins(const Remedy& remedy, const Frame& frame, const Failure& failure,
                              Inquiry& inquiry) const {
  const auto try_on = [&](const Candidate& stand_in) {
    if (!stand_in || remedy.is_obeyed_by(*stand_in)) return Seen::unjudged;
    const Seen seen = first_judged(obeying(remedy, *stand_in, inquiry), inquiry);
    return seen != Seen::unjudged && has_failed(inquiry.test(stand_in)) ? seen : Seen::unjudged;
  };
  std::vector<Edit> edits = ways_to_drop_claims(frame);
  edits.emplace_back([](Frame&) {});
  for (const std::optional<Plainness> how :
       {std::optional<Plainness>(), {Plainness::levels}, {Plainness::all_bits}}) {
    for (const Edit& edit : edits) {
      Candidate stand_in = inquiry.edited(frame, edit);
      if (stand_in && how)
        stand_in = inquiry.edited(*stand_in, [&](Frame& own) { make_plain(own, *how); });
      if (const Seen seen = try_on(stand_in); seen != Seen::unjudged) return seen;
    }
  }
  return try_on(failure.small_frame);
}

std::vector<Seen> Prover::try_remedy(const Remedy& remedy, const FoundCause& cause,
                                     Failures failures, Inquiry& inquiry) const {
  std::vector<Candidate> frames;
  std::vector<std::vector<Frame>> ways;
  std::vector<Candidate> first_ways;
  for (const Failure* each : failures) {
    const Candidate& frame = frames.emplace_back(each->frame());
    ways.push_back(frame ? obeying(remedy, *frame, inquiry) : std::vector<Frame>{});
    first_ways.push_back(ways.back().empty() ? Candidate() : ways.back()[0]);
  }
  std::vector<Seen> seen = inquiry.test(first_ways);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (!frames[i]) continue;
    if (seen[i] == Seen::unjudged) seen[i] = first_judged(ways[i], inquiry);
    // What a claim renders may not have obeyed.
    if (seen[i] == Seen::unjudged || (has_failed(seen[i]) && !frames[i]->checks.claims.empty())) {
      const Seen of_stand_in = try_on_stand_ins(remedy, *frames[i], *failures[i], inquiry);
      if (of_stand_in != Seen::unjudged) seen[i] = of_stand_in;
    }
    if (!has_failed(seen[i])) continue;
    // It may have another cause as well.
    const Frame rest = avoiding_causes(*frames[i], inquiry, &cause);
    if (rest != *frames[i] && first_judged(obeying(remedy, rest, inquiry), inquiry) == Seen::pass &&
        has_failed(inquiry.test(rest)))
      seen[i] = Seen::pass;
  }
  return seen;
}

void Prover::add_case(FoundCause& cause, const Failure& failure) const {
  for (const auto& [name, proof] : std::exchange(cause.proofs, {}))
    cause.untried[name] = proof.failing_frames;
  cause.remedies.clear();
  cause.cases.push_back(failure.name);
}

// Nothing can be taken away from such a cause. A rare one takes only the cases that come and go
// too.
void Prover::gather_for_any_frame(FoundCause& cause,
                                  const std::vector<const Failure*>& candidates) {
  Inquiry inquiry = inquiry_into(cause, 1);
  const bool spares_a_path =
      std::ranges::count(cause.paths, Status::pass, [](auto& each) { return each.second; }) > 0;
  for (const Failure* each : candidates) {
    if (spares_a_path) {
      const Candidate frame = each->frame();
      const auto path =
          frame ? cause.paths.find(std::string(name_of(frame->path))) : cause.paths.end();
      if (path == cause.paths.end() || path->second == Status::pass) continue;
    }
    if (!cause.rate || 2 * cause.rate->failures > cause.rate->tries ||
        each->status == Status::flake || inquiry.test(each->frame()) == Seen::pass)
      add_case(cause, *each);
  }
}

void Prover::gather(size_t index, const std::vector<const Failure*>& candidates) {
  FoundCause& cause = casebook_.explanation.causes[index];
  std::vector<const Failure*> left = candidates;
  std::erase_if(left, [&](const Failure* each) { return !fails_in_its_way(*each, cause); });
  if (cause.any_frame) return gather_for_any_frame(cause, left);
  std::erase_if(left, [&](const Failure* each) {
    const Candidate frame = each->frame();
    return !frame || !has_needs(*frame, cause);
  });
  Inquiry inquiry = inquiry_into(cause, kMostTriesOfEach);
  for (const std::string& need : cause.needs) {
    const Remedy remedy = doing_without(cause, need);
    std::vector<const Failure*> untried;
    in_batches<const Failure*>(left, notebook_.laboratory.width(), [&](Failures batch) {
      const std::vector<Seen> seen = try_remedy(remedy, cause, batch, inquiry);
      for (size_t i = 0; i < seen.size(); ++i) {
        if (seen[i] == Seen::unjudged) untried.push_back(batch[i]);
        if (seen[i] != Seen::pass) continue;
        add_case(cause, *batch[i]);
        const auto progress = cause.untried.find(remedy.name);
        if (progress != cause.untried.end() && progress->second + 1 == std::ssize(cause.cases))
          ++progress->second;
      }
      return true;
    });
    left = std::move(untried);
  }
}

bool Prover::mends_cases(FoundCause& cause, const Remedy& remedy) {
  int& done = cause.untried.at(remedy.name);
  const std::vector<const Failure*> members = members_of(cause);
  Inquiry inquiry = inquiry_into(cause, kMostTriesOfEach);
  in_batches<const Failure*>(
      std::span(members).subspan(done), notebook_.laboratory.width(), [&](Failures batch) {
        const bool are_mended = std::ranges::count(try_remedy(remedy, cause, batch, inquiry),
                                                   Seen::pass) == std::ssize(batch);
        if (are_mended) done += std::ssize(batch);
        return are_mended;
      });
  return done == std::ssize(cause.cases);
}

// Those with most of its needs, on its failing paths and recorded in its ways.
std::vector<Frame> Prover::random_frames_near(const FoundCause& cause) {
  for (auto seed = static_cast<uint32_t>(random_frames_.size()); seed < kRandomFrames; ++seed)
    random_frames_.push_back(
        explore::random_frame(kFirstRandomSeed + seed, casebook_.depth_stencil_format));
  std::vector<Path> paths;
  for (const auto& [name, status] : cause.paths) {
    if (status == Status::fail) paths.push_back(named<Path>(name).value_or(Path::subpass));
  }
  std::multimap<int, const Frame*> ranked;
  for (const Frame& frame : random_frames_) {
    const auto is_lacking = [&](const std::string& need) { return !has_need(frame, cause, need); };
    if (!is_slow(frame, cause))
      ranked.emplace(std::ranges::count_if(cause.needs, is_lacking), &frame);
  }
  std::vector<Frame> near;
  for (const auto& [lacking, frame] : ranked) {
    if (near.size() == kRandomFramesTried) break;
    Frame& own = near.emplace_back(*frame);
    if (!paths.empty()) own.path = paths[near.size() % paths.size()];
    for (const auto& [need, values] : cause.values) {
      if (need.starts_with("recorded."))
        own.recording.ways.choose(values[near.size() % values.size()]);
    }
  }
  return near;
}

// A random frame can meet some other fault of the driver. Its failure is the cause's if it passes
// without a narrow need that leads the cause. Broad needs are shared by many faults, so then it
// must break a rule that the cause does, have all its other needs, and pass without each.
bool Prover::refutes(const Frame& frame, const Frame& rest, const FoundCause& cause,
                     const Remedy& remedy, Inquiry& inquiry) const {
  const auto without = [&](const std::string& need) {
    const std::vector<Frame> ways = obeying(doing_without(cause, need), rest, inquiry);
    return ways.empty() || ways[0] == rest ? Candidate() : ways[0];
  };
  if (is_led_by_a_narrow_need(cause) && inquiry.test(without(cause.needs[0])) == Seen::pass)
    return true;
  const std::string& rule = inquiry.failure_of(frame).cause.rule_id;
  const auto breaks_it = [&](const Failure* each) { return each->cause.rule_id == rule; };
  if (rule != cause.rule_id && std::ranges::none_of(members_of(cause), breaks_it)) return false;
  std::vector<Candidate> lesser;
  for (const std::string& need : cause.needs) {
    if (need == remedy.proof.avoids) continue;
    if (!has_need(frame, cause, need)) return false;
    lesser.push_back(without(need));
  }
  const std::vector<Seen> seen = inquiry.test(lesser);
  return cause.needs.empty() ||
         (std::ranges::count(seen, Seen::pass) > 0 && std::ranges::none_of(seen, has_failed));
}

// Failures that seem to be other faults' count against it too, once they outnumber the passes.
// Another fault can hide this one, so a third is enough among the frames with its narrow need.
int Prover::random_frames_passing(const FoundCause& cause, const Remedy& remedy) {
  Inquiry inquiry = inquiry_into(cause, kMostTriesOfEach);
  const std::vector<Frame> frames = random_frames_near(cause);
  int passed = 0;
  int failed = 0;
  int margin_with_need = 0;
  for (auto next = frames.begin(); next != frames.end() && passed < kRandomFramesWanted;) {
    std::vector<Candidate> batch;
    for (; next != frames.end() && passed + std::ssize(batch) < kRandomFramesWanted; ++next) {
      std::vector<Frame> ways = obeying(remedy, *next, inquiry);
      if (!ways.empty()) batch.emplace_back(std::move(ways[0]));
    }
    const std::vector<Seen> seen = inquiry.test(batch);
    for (size_t i = 0; i < seen.size(); ++i) {
      const bool has_it =
          is_led_by_a_narrow_need(cause) && has_need(*batch[i], cause, cause.needs[0]);
      passed += seen[i] == Seen::pass;
      margin_with_need += has_it && seen[i] == Seen::pass;
      if (!has_failed(seen[i])) continue;
      const Frame rest = avoiding_causes(*batch[i], inquiry, &cause);
      if (rest != *batch[i] && inquiry.test(rest) == Seen::pass) continue;
      ++failed;
      margin_with_need -= has_it ? 2 : 0;
      if (seen[i] == Seen::same && refutes(*batch[i], rest, cause, remedy, inquiry)) return 0;
    }
  }
  return passed >= kRandomFramesNeeded && passed >= failed && margin_with_need >= 0 ? passed : 0;
}

void Prover::prove(size_t index, const Remedy& remedy, bool are_all_known) {
  FoundCause& cause = casebook_.explanation.causes[index];
  if (!cause.untried.contains(remedy.name)) return;
  Inquiry inquiry = inquiry_into(cause, INT32_MAX);
  const bool mends = first_judged(obeying(remedy, casebook_.small_frames[index], inquiry),
                                  inquiry) == Seen::pass &&
                     mends_cases(cause, remedy);
  const int random_frames = mends ? random_frames_passing(cause, remedy) : 0;
  if (random_frames > 0 || are_all_known) cause.untried.erase(remedy.name);
  if (random_frames == 0) return;
  Proof& proof = cause.proofs[remedy.name] = remedy.proof;
  proof.failing_frames = static_cast<int>(cause.cases.size());
  proof.random_frames = random_frames;
  cause.remedies.clear();
  for (const Remedy& each : remedies_for(cause)) {
    if (cause.proofs.contains(each.name)) cause.remedies.push_back(each.name);
  }
}

}  // namespace tileproof::explain
