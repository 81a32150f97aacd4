#pragma once

#include "explain/casebook.h"
#include "explain/remedies.h"

namespace tileproof::explain {

// Tries remedies on failing frames, and on fresh ones.
class Prover {
 public:
  Prover(Casebook& casebook, Notebook& notebook);

  // Adds to a cause the cases that have its needs, and pass without one of them.
  void gather(size_t cause, const std::vector<const Failure*>& candidates);
  void add_case(FoundCause& cause, const Failure& failure) const;
  // Lists an untried remedy, or gives it up. Until all causes are known, a frame that still fails
  // may have another, so the remedy is then only put off.
  void prove(size_t cause, const Remedy& remedy, bool are_all_known);
  // As an engine would draw it that avoids each cause whose needs it has. With `spared`, it keeps
  // those that it has of that one's.
  Frame avoiding_causes(Frame frame, const Inquiry& inquiry,
                        const FoundCause* spared = nullptr) const;

 private:
  std::vector<const Failure*> members_of(const FoundCause& cause) const;
  Inquiry inquiry_into(const FoundCause& cause, int most_tries) const;
  // For each: pass, unjudged if the remedy cannot be tried on it, or how it still fails.
  std::vector<Seen> try_remedy(const Remedy& remedy, const FoundCause& cause,
                               std::span<const Failure* const> failures, Inquiry& inquiry) const;
  Seen try_on_stand_ins(const Remedy& remedy, const Frame& frame, const Failure& failure,
                        Inquiry& inquiry) const;
  void gather_for_any_frame(FoundCause& cause, const std::vector<const Failure*>& candidates);
  bool mends_cases(FoundCause& cause, const Remedy& remedy);
  // `rest` is that failing random frame, less the other causes that are known.
  bool refutes(const Frame& frame, const Frame& rest, const FoundCause& cause, const Remedy& remedy,
               Inquiry& inquiry) const;
  // 0 if one refutes the remedy, or too few can be judged.
  int random_frames_passing(const FoundCause& cause, const Remedy& remedy);
  std::vector<Frame> random_frames_near(const FoundCause& cause);

  Casebook& casebook_;
  Notebook& notebook_;
  std::map<std::string_view, const Failure*> failures_by_name_;
  std::vector<Frame> random_frames_;
};

}  // namespace tileproof::explain
