#pragma once

#include "deferred/layout.h"
#include "explain/edits.h"
#include "explain/laboratory.h"

namespace tileproof::explain {

// A frame to try, or nothing where an edit could not be made.
using Candidate = std::optional<Frame>;

// What all inquiries into one run share. No frame is asked about more often than it must be.
struct Notebook {
  struct Entry {
    int passes = 0;
    int failures = 0;
    bool is_unjudged = false;
    Outcome failure;
  };

  Laboratory& laboratory;
  const Layout* users_layout = nullptr;
  std::map<uint64_t, Entry> entries;
  int experiments = 0;
  // How often a frame must show wrong values to be believed, as any may do so by chance.
  int confirmations = 2;
};

// `other` is a failure in another way than the one that is being asked about.
enum class Seen { same, pass, other, unjudged };

inline bool has_failed(Seen seen) { return seen == Seen::same || seen == Seen::other; }

// Experiments about one way of failing.
class Inquiry {
 public:
  Inquiry(Notebook& notebook, Symptom symptom, std::optional<Basis> basis, std::string mode)
      : notebook_(notebook), symptom_(symptom), basis_(basis), mode_(std::move(mode)) {}

  Candidate edited(const Frame& frame, const Edit& edit) const;
  std::vector<Seen> test(const std::vector<Candidate>& candidates);
  Seen test(const Candidate& candidate) { return test(std::vector{candidate})[0]; }
  // Tries a frame until it is plain whether it fails always, or how often.
  Rate rate_of(const Frame& frame, int most_tries);
  // Once more, as the first frame of a process, which is how an exported program will run it.
  void try_afresh(const Frame& frame);
  // Of a frame that has failed.
  const Outcome& failure_of(const Frame& frame);

  // From now on a frame passes only if it does so often enough for this rate to have shown.
  void allow_for(const Rate& rate);
  bool comes_and_goes() const { return tries > 1; }
  // Whether some frame has both failed and passed, in a way that chance does not explain.
  bool has_wavered() const { return has_wavered_; }
  // How many are worth trying at once, of which only the first that fails will be of use.
  size_t width() const;
  Symptom symptom() const { return symptom_; }

  int tries = 1;
  int least_tries = 1;

 private:
  struct Subject {
    std::string json;
    Notebook::Entry* entry = nullptr;
    bool may_be_slow = false;
  };

  Subject subject_of(const Frame& frame);
  std::optional<Seen> verdict_on(const Notebook::Entry& entry) const;
  int copies_of(const Notebook::Entry& entry, int room, int most_tries) const;
  // Each may be tried several times at once. `most_tries` is how many it can need in all.
  void run(const std::vector<const Subject*>& subjects, int most_tries);

  Notebook& notebook_;
  Symptom symptom_;
  std::optional<Basis> basis_;
  std::string mode_;
  bool has_wavered_ = false;
};

}  // namespace tileproof::explain
