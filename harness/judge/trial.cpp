#include "judge/trial.h"

#include <stdexcept>

#include "plan/path_traits.h"
#include "plan/traits.h"

namespace tileproof {

const std::string& Trial::label(const std::string& axis) const {
  for (const auto& [name, value] : variant_.labels) {
    if (name == axis) return value;
  }
  throw std::logic_error("the case has no axis " + axis);
}

Frame Trial::frame(DeferredFrame deferred) const {
  if (!deferred.layout) deferred.layout = layout_;
  Frame lowered = lower(deferred);
  if (read_on(path()) == Read::texture) return lowered;
  // An older bundle still runs what it ran, and RoundTrip.on_chip says that it lacks this.
  const KeepsBitsOnChip claim = keeps_bits_on_chip(lowered.plan, *deferred.layout);
  if (claim.program.is_built() || deferred.layout->is_builtin) lowered.expect(claim);
  return lowered;
}

Frame& Trial::verify(Frame wanted, Observer observer) {
  wanted.path = path();
  return entries_.emplace_back(Entry{std::move(wanted), std::move(observer)}).frame;
}

void Trial::verify_if_supported(Frame wanted, Observer observer) {
  verify(std::move(wanted), std::move(observer));
  entries_.back().is_optional = true;
}

void Trial::record_in(const std::vector<std::string>& ways) {
  for (Entry& entry : entries_) {
    for (const std::string& word : ways) {
      entry.frame.recording.ways.choose(word);
      for (Check& check : entry.frame.checks.claims) {
        auto* same = std::get_if<SamePicture>(&check.claim);
        if (same && same->recording) same->recording->ways.choose(word);
      }
    }
  }
}

void Trial::conclude(Metrics& metrics) const {
  if (conclusion_) conclusion_(metrics);
}

Traits Trial::traits(Twins twins) const {
  Traits traits;
  for (const Entry& entry : entries_) add_traits(entry.frame, traits, twins);
  if (!layout_->is_builtin) traits["users_layout"] = "yes";
  return traits;
}

}  // namespace tileproof
