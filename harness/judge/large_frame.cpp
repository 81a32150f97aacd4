#include "judge/large_frame.h"

#include <algorithm>
#include <deque>

#include "judge/sorting.h"
#include "plan/levels.h"
#include "plan/repetition.h"

namespace tileproof {
namespace {

// Noise can make each cell a kind of its own, and a few say enough.
constexpr size_t kMostFailuresToCount = 16;
constexpr int kMapScale = 4;

// Renders each large plan once, and shows it as one cell.
class CellBench : public Bench {
 public:
  CellBench(const Plan& plan, Bench& device) : device_(device), cell_(cell_of(plan)) {
    for (const Zone zone : every<Zone>()) {
      if (const auto cell = first_whole_cell(plan, zone))
        homes_[zone] = number_of_cell(plan, *cell);
    }
  }

  void require_support(const Plan& plan, Path path, const Recording& recording) override {
    device_.require_support(repeated(plan), path, recording);
  }

  MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording) override {
    return device_.merge_feedback(repeated(plan), path, recording);
  }

  Capture render(const Plan& plan, Path path, const Recording& recording) override {
    const Rendering& rendering = rendering_of(plan, path, recording);
    ++shown_count_;
    Capture capture = rendering.rest;
    for (const auto& [plane, mosaic] : rendering.mosaics) {
      Image& image = capture.planes[plane] = shown_->zone == Zone::outside
                                                 ? first_contents(plan, plane)
                                                 : mosaic.image_of(homes_.at(shown_->zone));
      for (const auto [place, cell] : shown_->pixels) mosaic.copy_pixel(cell, place, image);
    }
    return capture;
  }

  void show(const Assortment& assortment) {
    shown_ = &assortment;
    shown_count_ = 0;
  }
  // How many renderings have been asked for since then.
  size_t shown_count() const { return shown_count_; }

  std::map<int, uint64_t> digests_of(size_t rendering) const {
    std::map<int, uint64_t> digests;
    for (const auto& [plane, mosaic] : renderings_[rendering].mosaics)
      digests[plane] = mosaic.digest();
    return digests;
  }

  size_t rendering_count() const { return renderings_.size(); }

  std::vector<const Mosaic*> mosaics() const {
    std::vector<const Mosaic*> all;
    for (const Rendering& rendering : renderings_) {
      for (const auto& each : rendering.mosaics) all.push_back(&each.second);
    }
    return all;
  }

 private:
  struct Rendering {
    Plan plan;
    Path path;
    Recording recording;
    std::map<int, Mosaic> mosaics;
    Capture rest;
  };

  const Rendering& rendering_of(const Plan& plan, Path path, const Recording& recording) {
    for (const Rendering& each : renderings_) {
      if (each.path == path && each.recording == recording && each.plan == plan) return each;
    }
    Rendering made{plan, path, recording};
    const Plan large = repeated(plan);
    const std::vector<Plane> planes = large.planes();
    const auto take = [&](int index, int /*first_row*/, std::span<const uint8_t> bytes) {
      const Plane& plane = planes[index];
      made.mosaics.try_emplace(index, plane.format, plane.size, plane.samples, cell_)
          .first->second.add_rows(bytes);
    };
    made.rest = device_.render_in_strips(large, path, recording, {cell_.height, take});
    return renderings_.emplace_back(std::move(made));
  }

  Bench& device_;
  Size cell_;
  std::map<Zone, size_t> homes_;
  std::deque<Rendering> renderings_;
  const Assortment* shown_ = nullptr;
  size_t shown_count_ = 0;
};

class LargeFrameJudge {
 public:
  LargeFrameJudge(const Frame& frame, Bench& bench, const std::function<Judged(Bench&)>& judge_cell)
      : frame_(frame),
        over_(frame.plan.repetition->over),
        judge_cell_(judge_cell),
        bench_(frame.plan, bench) {}

  Judged run() {
    const Assortment home;
    bench_.show(home);
    Judged judged = judge_cell_(bench_);
    judged.cells =
        static_cast<double>(over_.pixels()) / static_cast<double>(cell_of(frame_.plan).pixels());
    // Two stages that show the same plan share a rendering.
    judged.digests =
        bench_.digests_of(std::min(judged.staged.stages.size(), bench_.rendering_count()) - 1);
    const Outcome of_home{std::move(judged.finding), bench_.shown_count()};
    // A control may go further in one assortment than in the first, and so sort the pixels anew.
    for (size_t sorted = 0;
         sorted == 0 || (failures_.empty() && sorted < bench_.mosaics().size());) {
      sorted = std::max<size_t>(bench_.mosaics().size(), 1);
      sorting_.emplace(frame_.plan, bench_.mosaics());
      judged.finding = judge_assortments(of_home);
    }
    if (!failures_.empty()) judged.finding = located();
    return judged;
  }

 private:
  struct Outcome {
    Finding finding;
    size_t renderings = 0;  // That it took. The failure that took fewest is the earliest.
  };

  Outcome outcome_of(const Assortment& assortment) {
    bench_.show(assortment);
    Finding finding = assortment.zone == Zone::drawn
                          ? judge_cell_(bench_).finding
                          : judge_in_stages(as_seen_in(assortment.zone, frame_.plan), frame_.plan,
                                            frame_.checks, bench_, frame_.path, frame_.recording)
                                .finding;
    return {std::move(finding), bench_.shown_count()};
  }

  // Keeps the earliest failures, and returns the first warning.
  Finding judge_assortments(const Outcome& of_home) {
    Finding warning;
    const std::vector<Assortment>& assortments = sorting_->assortments();
    size_t failed = 0;
    for (judged_ = 0; judged_ < assortments.size() && failed < kMostFailuresToCount; ++judged_) {
      Outcome outcome = judged_ == 0 ? of_home : outcome_of(assortments[judged_]);
      if (!outcome.finding.failed()) {
        outcome.finding.in_large_frame = {over_};
        warning.note(std::move(outcome.finding));
        continue;
      }
      ++failed;
      if (outcome.renderings < earliest_) failures_.clear();
      earliest_ = std::min(earliest_, outcome.renderings);
      if (outcome.renderings == earliest_) failures_[judged_] = std::move(outcome.finding);
    }
    return warning;
  }

  // The failure as one real cell shows it, with a map of the whole frame.
  Finding located() {
    const Size map_size = cells_in(over_, {kMapScale, kMapScale});
    std::vector<Mark> map(map_size.pixels());
    InLargeFrame where{.size = over_, .may_be_more = judged_ < sorting_->assortments().size()};
    std::optional<Sorting::Member> first;
    sorting_->for_each_pixel([&](const Sorting::Member& pixel) {
      const auto failure = failures_.find(pixel.assortment);
      if (failure == failures_.end()) return;
      const std::vector<Mark>& marks = failure->second.marks;
      if (marks.empty() || marks[pixel.place] != Mark::wrong) return;
      ++where.wrong_pixels;
      map[pixel.y / kMapScale * map_size.width + pixel.x / kMapScale] = Mark::wrong;
      if (!first) first = pixel;
    });

    Finding finding = std::move(failures_.begin()->second);
    if (failures_.contains(0)) {
      where.cell = first_whole_cell(frame_.plan, Zone::drawn);
    } else if (first) {
      const Assortment cell =
          sorting_->pixels_of(first->cell, sorting_->assortments()[first->assortment].zone);
      Finding own = outcome_of(cell).finding;
      const size_t place = own.first_pixel[1] * cell_of(frame_.plan).width + own.first_pixel[0];
      if (own.failed() && std::ranges::count(cell.pixels, place, &Assortment::Pixel::place) > 0) {
        finding = std::move(own);
        where.cell = sorting_->rect_of(first->cell);
      }
    }
    if (first) {
      finding.bad_pixels = where.wrong_pixels;
      const Picture dark{map_size.width, map_size.height,
                         std::vector<uint8_t>(3 * map.size(), 128)};
      finding.pictures["map"] = difference_view(dark, map);
    }
    finding.in_large_frame = where;
    return finding;
  }

  const Frame& frame_;
  Size over_;
  const std::function<Judged(Bench&)>& judge_cell_;
  CellBench bench_;
  std::optional<Sorting> sorting_;
  size_t judged_ = 0;
  size_t earliest_ = SIZE_MAX;
  std::map<size_t, Finding> failures_;  // By assortment.
};

}  // namespace

Judged judge_large_frame(const Frame& frame, Bench& bench,
                         const std::function<Judged(Bench&)>& judge_cell) {
  return LargeFrameJudge(frame, bench, judge_cell).run();
}

}  // namespace tileproof
