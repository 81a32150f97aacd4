#include "run/explaining.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/clock.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "deferred/bundle.h"
#include "explain/casebook.h"
#include "explain/needs.h"
#include "plan/frame_file.h"
#include "plan/frame_text.h"
#include "run/cause_files.h"
#include "run/console.h"
#include "run/interruption.h"
#include "run/own_files.h"
#include "run/worker_laboratory.h"

namespace tileproof {
namespace {

using explain::Candidate;
using explain::Casebook;
using explain::Failure;

// Reads the frames that a result folder names, and keeps as many as it has room for.
class FrameShelf {
 public:
  explicit FrameShelf(std::string folder) : folder_(std::move(folder)) {}

  uintmax_t bytes_in(const std::string& path) const {
    std::error_code missing;
    return std::filesystem::file_size(folder_ + "/" + path, missing);
  }

  Candidate get(const std::string& path) {
    constexpr size_t kMostBytesKept = 32 << 20;
    if (const auto found = kept_.find(path); found != kept_.end()) return found->second;
    try {
      const std::string json = read_file(folder_ + "/" + path, kFrameFileLimitMib);
      Frame frame = frame_from_json(json);
      if (bytes_ + json.size() > kMostBytesKept) return frame;
      bytes_ += json.size();
      return kept_[path] = std::move(frame);
    } catch (const BadInput& error) {
      print_error_line(text("tileproof: cannot explain by {}/{}: {}", folder_, path, error.what()));
      return kept_[path];
    }
  }

 private:
  std::string folder_;
  std::map<std::string, Candidate> kept_;
  size_t bytes_ = 0;
};

// A program is best seen in the fragment stage, and a frame on the path that most engines ship.
std::vector<Failure> failures_in(const Results& results, FrameShelf& shelf) {
  using Difficulty = std::tuple<bool, bool, bool, bool, bool, uintmax_t>;
  std::multimap<Difficulty, Failure> sorted;
  for (const auto& [name, record] : results.cases) {
    if (!is_failing(record.status) || record.cause.blame != Blame::driver || record.frame.empty())
      continue;
    const auto has = [&traits = record.traits](const char* trait, std::string_view value) {
      return traits.contains(trait) && traits.at(trait) == value;
    };
    sorted.emplace(Difficulty{record.status == Status::timeout, has("large_target", "yes"),
                              has("dispatch", "yes"), has("stage", "vertex"),
                              !has("path", "subpass"), shelf.bytes_in(record.frame)},
                   Failure{name, record.status, record.cause,
                           record.mode ? std::string(name_of(*record.mode)) : "",
                           [&shelf, path = record.frame] { return shelf.get(path); }});
  }
  // The rules take turns, the most broken first, so that a short time explains the most cases.
  std::map<std::string, int> totals;
  for (const auto& [difficulty, failure] : sorted) ++totals[failure.cause.rule_id];
  std::map<std::string, int> turns;
  std::multimap<std::tuple<bool, int, int>, Failure> dealt;
  for (auto& [difficulty, failure] : sorted) {
    const std::string rule = failure.cause.rule_id;
    dealt.emplace(std::tuple(std::get<0>(difficulty), turns[rule]++, -totals[rule]),
                  std::move(failure));
  }
  std::vector<Failure> all;
  for (auto& [place, failure] : dealt) all.push_back(std::move(failure));
  return all;
}

class CasebookFiles {
 public:
  CasebookFiles(const std::string& folder, const Results& results)
      : folder_(folder), results_(results), shelf_(folder) {
    require_ours(folder, kCausesFile);
    casebook.failures = failures_in(results, shelf_);
    if (results.device &&
        results.device->depth_stencil_format == info(Format::D32_SFLOAT_S8_UINT).name)
      casebook.depth_stencil_format = Format::D32_SFLOAT_S8_UINT;
    if (!take_up_earlier()) {
      remove_explanation(folder);
      casebook.explanation = {.run = results.id};
      casebook.small_frames.clear();
    }
    casebook.explanation.finished = false;
    for (size_t i = 0; i < casebook.small_frames.size(); ++i)
      saved_[casebook.explanation.causes[i].frame] = casebook.small_frames[i];
  }

  void save() {
    Explanation& explanation = casebook.explanation;
    std::set<std::string> explained;
    for (size_t i = 0; i < explanation.causes.size(); ++i) {
      FoundCause& cause = explanation.causes[i];
      explained.insert(cause.cases.begin(), cause.cases.end());
      if (cause.frame.empty()) cause.frame = free_path();
      if (saved_[cause.frame] != casebook.small_frames[i])
        save_frame(saved_[cause.frame] = casebook.small_frames[i], cause.frame);
    }
    remove_small_frame(folder_, kUnderWayPath);
    if (explanation.under_way)
      save_frame(*casebook.under_way, explanation.under_way->frame = kUnderWayPath);
    explanation.unexplained.clear();
    for (const std::string& name : results_.selected) {
      const auto found = results_.cases.find(name);
      if (found != results_.cases.end() && is_failing(found->second.status) &&
          !explained.contains(name))
        explanation.unexplained.push_back(name);
    }
    replace_file(text("{}/{}", folder_, kCausesFile), explanation_to_json(explanation));
    // Those of causes that have turned out to be part of another.
    std::erase_if(saved_, [&](const auto& each) {
      const bool is_gone = !std::ranges::count(explanation.causes, each.first, &FoundCause::frame);
      if (is_gone) remove_small_frame(folder_, each.first);
      return is_gone;
    });
  }

  Casebook casebook;

 private:
  // False if it is of another run, or has been changed so that it cannot be gone on with.
  bool take_up_earlier() {
    const std::optional<Explanation> earlier = explanation_in(folder_);
    if (!earlier || earlier->run != results_.id) return false;
    std::set<std::string> names;
    for (const Failure& each : casebook.failures) names.insert(each.name);
    for (const FoundCause& cause : earlier->causes) {
      const Candidate frame =
          is_small_frame_path(cause.frame) ? shelf_.get(cause.frame) : Candidate();
      const auto is_within_cases = [&](const auto& each) {
        return each.second >= 0 && each.second <= std::ssize(cause.cases);
      };
      const auto is_of_its_cases = [&](const auto& each) {
        return is_within_cases(std::pair(0, each.second.failing_frames));
      };
      const auto has_values = [](const auto& each) { return !each.second.empty(); };
      if (!frame || !std::ranges::all_of(cause.needs, explain::need_named) ||
          !std::ranges::all_of(cause.untried, is_within_cases) ||
          !std::ranges::all_of(cause.proofs, is_of_its_cases) ||
          !std::ranges::all_of(cause.values, has_values) ||
          !std::ranges::all_of(cause.cases, [&](auto& name) { return names.erase(name) > 0; })) {
        return false;
      }
      casebook.small_frames.push_back(*frame);
    }

    for (Failure& failure : casebook.failures) {
      for (size_t i = 0; i < earlier->causes.size(); ++i) {
        if (std::ranges::count(earlier->causes[i].shrunk, failure.name))
          failure.small_frame = casebook.small_frames[i];
      }
    }
    casebook.explanation = *earlier;
    if (earlier->under_way) casebook.under_way = shelf_.get(kUnderWayPath);
    if (!casebook.under_way) casebook.explanation.under_way.reset();
    return true;
  }

  // A user may keep files of their own there.
  std::string free_path() const {
    for (size_t number = 1;; ++number) {
      const std::string path = small_frame_path(number);
      if (!exists(folder_ + "/" + path) && !exists(folder_ + "/" + text_path_of(path))) return path;
    }
  }

  void save_frame(const Frame& frame, const std::string& path) const {
    make_folder(text("{}/{}", folder_, kCausesFolder));
    replace_file(folder_ + "/" + path, frame_to_json(frame));
    if (path != kUnderWayPath) write_file(folder_ + "/" + text_path_of(path), frame_text(frame));
  }

  const std::string& folder_;
  const Results& results_;
  FrameShelf shelf_;
  std::map<std::string, Frame> saved_;
};

// Without it, only the variants of its programs that the frames hold can be tried.
std::optional<Layout> users_layout_of(const RunOptions& options, const Results& results) {
  const std::optional<std::string>& named = options.selection.layout;
  if (!named && !(results.selection.layout && exists(*results.selection.layout))) return {};
  Layout layout = load_bundle(named.value_or(results.selection.layout.value_or("")));
  if (layout.hash == results.layout.hash) return layout;
  if (!named) return {};
  throw BadInput(text("the run was of layout {} ({}), and {} holds another", results.layout.name,
                      results.layout.hash, *named));
}

}  // namespace

Explanation explain_run(const RunOptions& options, const Results& results) {
  const std::optional<Layout> layout = users_layout_of(options, results);
  CasebookFiles files(options.out, results);
  Casebook& casebook = files.casebook;
  Explanation& explanation = casebook.explanation;
  if (casebook.failures.empty() || !results.device) {
    explanation.finished = true;
    files.save();
    return explanation;
  }

  catch_interruptions();
  const double start = now();
  const auto must_stop = [&] {
    size_t explained = 0;
    for (const FoundCause& each : explanation.causes) explained += each.cases.size();
    show_progress(explained, casebook.failures.size(), casebook.failures.size(),
                  "explaining " + (explanation.under_way ? explanation.under_way->name : ""));
    return is_interrupted() || now() - start >= options.explain_seconds;
  };
  // Reading the frames of thousands of failures takes time too.
  for (Failure& each : casebook.failures) {
    each.frame = [&must_stop, read = each.frame] {
      return must_stop() ? throw explain::OutOfTime{} : read();
    };
  }
  WorkerLaboratory laboratory(options, *results.device, must_stop);
  explain::Notebook notebook{laboratory, layout ? &*layout : nullptr, {}, explanation.experiments};
  const auto save = [&, earlier_seconds = explanation.seconds] {
    explanation.seconds = earlier_seconds + now() - start;
    explanation.experiments = notebook.experiments;
    files.save();
  };
  try {
    explain_failures(casebook, notebook, save);
  } catch (const explain::OutOfTime&) {
    explanation.finished = false;
  } catch (const std::exception&) {
    save();
    throw;
  }
  save();
  return explanation;
}

}  // namespace tileproof
