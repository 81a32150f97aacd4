#include "explain/shrink.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "explain/plain.h"
#include "explain/trees.h"
#include "plan/frame_text.h"
#include "plan/traits.h"

namespace tileproof::explain {
namespace {

constexpr int kMostRounds = 12;
// A long list is cut into no more parts than this at a time, as most of a pass's draws may be
// needed.
constexpr size_t kMostParts = 24;

using TreeReduction = std::function<std::vector<TreeEdit>(const tree::Tree&)>;

class Shrinker {
 public:
  Shrinker(Frame& frame, Inquiry& inquiry) : frame_(frame), inquiry_(inquiry) {}

  void run() {
    for (int round = 0; round < kMostRounds; ++round) {
      const Frame before = frame_;
      // What only a claim with a plan of its own can show is left whole, but for its recording.
      const bool has_twins = plans_of(frame_).size() > 1;
      if (has_twins) {
        reduce(fine_reductions()[0]);
      } else {
        reduce_all();
      }
      if (frame_ == before) break;
    }
    if (plans_of(frame_).size() == 1) reduce_repeatedly(last_reductions());
  }

 private:
  using Part = std::vector<size_t>;  // Of a list of edits.

  void reduce_repeatedly(const std::vector<Reduction>& reductions) {
    for (const Reduction& each : reductions) {
      while (reduce(each) && made_one_edit_) continue;
    }
  }

  void reduce_all() {
    for (const Reduction& each : coarse_reductions()) reduce(each);
    reduce_programs(emptied_cases, true);
    reduce_repeatedly(fine_reductions());
    const std::vector<TreeReduction> of_trees{
        erased_statements,
        [](const tree::Tree& own) { return hoisted_blocks(own, false); },
        [](const tree::Tree& own) { return hoisted_blocks(own, true); },
        [](const tree::Tree& own) { return forwarded_operands(own, false); },
        [](const tree::Tree& own) { return forwarded_operands(own, true); },
        [](const tree::Tree& own) { return constant_values(own, 1); },
        [](const tree::Tree& own) { return constant_values(own, 0); },
        usual_manners};
    for (const TreeReduction& each : of_trees) reduce_programs(each, false);
  }

  bool reduce(const Reduction& reduction) {
    const Frame start = frame_;
    const std::vector<Edit> edits = reduction(start);
    made_one_edit_ = edits.size() == 1;
    return choose(edits.size(), false, [&](const std::vector<bool>& is_chosen) {
      return inquiry_.edited(start, [&](Frame& own) {
        for (size_t i = 0; i < edits.size(); ++i) {
          if (is_chosen[i]) edits[i](own);
        }
      });
    });
  }

  void reduce_programs(const TreeReduction& reduction, bool goes_to_single_edits) {
    for (const Program& program : programs_of(frame_.plan)) {
      if (!program.meaning().tree || is_plain(program)) continue;
      const Frame start = frame_;
      const std::vector<TreeEdit> edits = reduction(*program.meaning().tree);
      choose(edits.size(), goes_to_single_edits, [&](const std::vector<bool>& is_chosen) {
        return inquiry_.edited(start, [&](Frame& own) {
          const Program changed = with_tree_edited(program, [&](TreeEditor& editor) {
            for (size_t i = 0; i < edits.size(); ++i) {
              if (is_chosen[i]) edits[i](editor);
            }
          });
          for_each_program(own.plan, [&](Program& each) {
            if (each == program) each = changed;
          });
        });
      });
    }
  }

  // Makes as many of so many edits as the frame still fails with: all, or else each half, and so
  // on, down to as many as can be tried at once.
  bool choose(size_t count, bool goes_to_single_edits,
              const std::function<Candidate(const std::vector<bool>&)>& with) {
    const size_t finest = goes_to_single_edits || count <= 2 * kMostParts ? 1 : count / kMostParts;
    std::vector<bool> is_kept(count);
    std::deque<Part> parts;
    if (count > 0) {
      Part& all = parts.emplace_back(count);
      std::iota(all.begin(), all.end(), 0);
    }
    const auto split = [&](const Part& part) {
      if (part.size() <= finest) return;
      if (finest == 1 && part.size() <= inquiry_.width()) {
        for (const size_t edit : part) parts.push_back({edit});
        return;
      }
      const auto middle = part.begin() + std::ssize(part) / 2;
      parts.insert(parts.end(), {Part(part.begin(), middle), Part(middle, part.end())});
    };
    const auto keep = [](std::vector<bool> chosen, const Part& part) {
      for (const size_t edit : part) chosen[edit] = true;
      return chosen;
    };
    bool has_changed = false;
    while (!parts.empty()) {
      std::vector<Part> tried;
      std::vector<Candidate> candidates;
      while (!parts.empty() && tried.size() < inquiry_.width()) {
        const Part part = parts.front();
        parts.pop_front();
        Candidate candidate = with(keep(is_kept, part));
        if (candidate == frame_) continue;
        if (!candidate || std::ranges::count(earlier_, *candidate)) {
          split(part);
          continue;
        }
        tried.push_back(part);
        candidates.push_back(std::move(candidate));
      }
      const std::vector<Seen> seen = inquiry_.test(candidates);
      const size_t first = std::ranges::find(seen, Seen::same) - seen.begin();
      // Others that it fails with are likely to go together.
      Part others;
      for (size_t i = 0; i < seen.size(); ++i) {
        if (seen[i] != Seen::same) split(tried[i]);
        if (seen[i] == Seen::same && i != first)
          others.insert(others.end(), tried[i].begin(), tried[i].end());
      }
      if (!others.empty()) parts.push_front(std::move(others));
      if (first == seen.size()) continue;
      is_kept = keep(is_kept, tried[first]);
      earlier_.push_back(std::exchange(frame_, std::move(*candidates[first])));
      has_changed = true;
    }
    return has_changed;
  }

  Frame& frame_;
  Inquiry& inquiry_;
  std::vector<Frame> earlier_;  // So that two edits cannot undo each other for ever.
  bool made_one_edit_ = false;
};

}  // namespace

// A step that is missed only leaves the frame larger, so it takes fewer tries than a need does.
void shrink(Frame& frame, Inquiry& inquiry) {
  constexpr int kShareOfTries = 3;
  const int tries =
      std::exchange(inquiry.tries, (inquiry.tries + kShareOfTries - 1) / kShareOfTries);
  Shrinker(frame, inquiry).run();
  inquiry.tries = tries;
}

}  // namespace tileproof::explain
