#include "reference/render.h"

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "base/memo.h"
#include "base/phase_clock.h"
#include "plan/repetition.h"
#include "reference/sample_pipeline.h"

namespace tileproof::reference {
namespace {

constexpr int kBandRows = 8;
constexpr int kMaxOutcomes = 32;
constexpr size_t kSamplesPerThread = 50'000;
constexpr size_t kCacheBytes = size_t{48} << 20;
constexpr size_t kCacheEntries = 64;
constexpr size_t kSamplesForEachAmended = 16;

// Renders the frame in bands of rows, which share nothing and so can go to any thread.
class Bands {
 public:
  explicit Bands(const Request& request)
      : work_(request),
        ideal_only_(request.ideal_only),
        bins_((work_.size.height + kBandRows - 1) / kBandRows) {
    expected_.planes = work_.planes;
    expected_.counts.resize(work_.queries);
    for (const int plane : work_.planes) {
      const Contents& start = work_.start_of(plane);
      expected_.images.push_back(untouched(start, request.plan, plane));
      starts_.push_back({holds_flat_poison(start, request.plan, plane),
                         !start.codes.empty() && !request.start_is_exact});
    }
    for (uint32_t t = 0; t < work_.primitives.size(); ++t) {
      const auto [first, end] = rows_of(work_.primitives[t], 0, work_.size.height);
      for (int band = first / kBandRows; band * kBandRows < end; ++band) bins_[band].push_back(t);
    }
  }

  void render_remaining() {
    const PhaseTimer timer(Phase::reference);
    Scratch scratch = new_scratch();
    scratch.nearby.resize(static_cast<size_t>(work_.size.width) * kBandRows);
    for (size_t band = next_band_++; band < bins_.size(); band = next_band_++) {
      render_band(static_cast<int>(band), scratch);
    }
    const std::scoped_lock lock(mutex_);
    for (size_t query = 0; query < scratch.totals.size(); ++query)
      expected_.counts[query] += scratch.totals[query];
  }

  // In place of all the bands. The samples come in order.
  void render_only(const std::vector<size_t>& texels) {
    Scratch scratch = new_scratch();
    std::vector<uint32_t> nearby;
    for (const size_t texel : texels) {
      const auto pixel = static_cast<int>(texel / work_.samples);
      const int x = pixel % work_.size.width;
      const int y = pixel / work_.size.width;
      nearby.clear();
      for (const uint32_t t : bins_[y / kBandRows]) {
        if (work_.primitives[t].box().may_touch(x, y)) nearby.push_back(t);
      }
      render_sample(x, y, static_cast<int>(texel % work_.samples), nearby, scratch);
    }
  }

  size_t sample_count() const { return work_.size.pixels() * work_.samples; }
  Expected take() { return std::move(expected_); }

 private:
  struct Scratch {
    SamplePipeline pipeline;
    std::vector<std::vector<uint32_t>> nearby;  // For each pixel of the band.
    Choices choices;
    Expected::Outcome likeliest;
    Expected::Outcome other = likeliest;
    // For each query: of this sample, and of all.
    std::vector<SampleCount> counts = std::vector<SampleCount>(pipeline.counts().size());
    std::vector<SampleCount> totals = counts;

    void note_counts(bool is_likeliest) {
      for (size_t query = 0; query < counts.size(); ++query) {
        const uint64_t count = pipeline.counts()[query];
        SampleCount& range = counts[query];
        if (is_likeliest) range = {count, count, count};
        range = {range.ideal, std::min(range.least, count), std::max(range.most, count)};
      }
    }

    // Where some outcomes were not tried, each primitive may have counted or not.
    void add_counts(bool is_complete, size_t primitives) {
      for (size_t query = 0; query < counts.size(); ++query) {
        totals[query] +=
            is_complete ? counts[query] : SampleCount{counts[query].ideal, 0, primitives};
      }
    }
  };

  Scratch new_scratch() const {
    return {.pipeline = SamplePipeline(work_), .likeliest = Expected::Outcome(work_.planes.size())};
  }

  static std::pair<int, int> rows_of(const Primitive& primitive, int top, int bottom) {
    return {static_cast<int>(std::clamp<double>(primitive.box().min.y, top, bottom)),
            static_cast<int>(std::clamp<double>(primitive.box().max.y + 1, top, bottom))};
  }

  void render_band(int band, Scratch& scratch) {
    const int width = work_.size.width;
    const int top = band * kBandRows;
    const int bottom = std::min(top + kBandRows, work_.size.height);
    for (auto& list : scratch.nearby) list.clear();
    for (const uint32_t t : bins_[band]) {
      const auto [first_row, end_row] = rows_of(work_.primitives[t], top, bottom);
      for (int y = first_row; y < end_row; ++y) {
        const auto [first, end] = work_.primitives[t].span(y);
        for (int x = first; x < std::min(end, width); ++x) {
          scratch.nearby[(y - top) * width + x].push_back(t);
        }
      }
    }
    for (int y = top; y < bottom; ++y) {
      for (int x = 0; x < width; ++x) {
        for (int sample = 0; sample < work_.samples; ++sample) {
          render_sample(x, y, sample, scratch.nearby[(y - top) * width + x], scratch);
        }
      }
    }
  }

  TexelState start_state(size_t image, size_t texel) const {
    return {.undefined = expected_.images[image].states[texel].undefined,
            .is_snapshot = starts_[image].is_snapshot};
  }

  void load(size_t texel, Expected::Outcome& outcome) const {
    for (size_t i = 0; i < outcome.size(); ++i) {
      const ExpectedImage& image = expected_.images[i];
      TexelRange& range = outcome[i];
      const Codes codes = image.ideal.codes(texel);
      range.ideal = codes;
      range.low = starts_[i].is_a_range ? image.low.codes(texel) : codes;
      range.high = starts_[i].is_a_range ? image.high.codes(texel) : codes;
      range.state = start_state(i, texel);
      range.written_by = 0;
    }
  }

  // Whatever changes a texel changes its state.
  void keep(size_t texel, const Expected::Outcome& outcome) {
    for (size_t i = 0; i < outcome.size(); ++i) {
      if (outcome[i].state != start_state(i, texel)) expected_.images[i].set(texel, outcome[i]);
    }
  }

  void render_sample(int x, int y, int sample, std::span<const uint32_t> nearby, Scratch& s) {
    const size_t texel = expected_.images[0].ideal.index(x, y, sample);
    load(texel, s.likeliest);
    s.choices.reset();
    const bool is_bounded = s.pipeline.run(x, y, sample, nearby, s.choices, s.likeliest);
    s.note_counts(true);
    if (!ideal_only_) add_alternatives(x, y, sample, nearby, is_bounded, s);
    keep(texel, s.likeliest);
  }

  void add_alternatives(int x, int y, int sample, std::span<const uint32_t> nearby, bool checked,
                        Scratch& s) {
    const size_t texel = expected_.images[0].ideal.index(x, y, sample);
    std::vector<Expected::Outcome> others;
    bool too_many = false;
    for (int outcomes = 1; !too_many && s.choices.next(); ++outcomes) {
      too_many = outcomes == kMaxOutcomes;
      load(texel, s.other);
      checked &= s.pipeline.run(x, y, sample, nearby, s.choices, s.other);
      s.note_counts(false);
      if (s.other != s.likeliest && std::ranges::count(others, s.other) == 0) {
        others.push_back(s.other);
      }
    }
    s.add_counts(!too_many, nearby.size());
    if (checked && !too_many && others.empty()) return;
    const std::scoped_lock lock(mutex_);
    if (too_many) expected_.alternatives[texel] = {};
    if (!too_many && !others.empty()) expected_.alternatives[texel] = std::move(others);
    expected_.unchecked += too_many || !checked;
  }

  struct Start {
    bool is_a_range;
    bool is_snapshot;
  };

  Work work_;
  bool ideal_only_;
  std::vector<std::vector<uint32_t>> bins_;
  std::vector<Start> starts_;  // For each image.
  std::atomic<size_t> next_band_ = 0;
  std::mutex mutex_;
  Expected expected_;
};

Memo<Request, Expected>& memo() {
  static Memo<Request, Expected> results(kCacheBytes);
  return results;
}

Memo<Request, Expected>& large_memo() {
  static Memo<Request, Expected> result(1);
  return result;
}

size_t bytes_to_remember(const Plan& plan) {
  size_t bytes = 0;
  for (const Plane& plane : plan.planes()) {
    const size_t texel_bytes = info(plane.format).bytes;
    bytes += plane.size.pixels() * plane.samples *
             (plane.buffer == kUnused ? 4 * texel_bytes + sizeof(TexelState) : texel_bytes);
  }
  return bytes;
}

// The samples whose start differs, if the requests differ in nothing else.
std::optional<std::vector<size_t>> changed_samples(const Request& from, const Request& to) {
  if (from.manner() != to.manner() || from.plan != to.plan) return std::nullopt;
  std::vector<size_t> texels;
  for (size_t plane = 0; plane < to.start.size(); ++plane) {
    const Contents& was = from.start[plane];
    const Contents& now = to.start[plane];
    if (was.codes.empty() != now.codes.empty() || was.undefined != now.undefined ||
        was.packed != now.packed)
      return std::nullopt;
    if (was.codes == now.codes) continue;
    const size_t bytes = info(now.codes.format).bytes;
    const auto& own = now.codes.bytes;
    for (size_t at = 0; at < own.size(); at = (texels.back() + 1) * bytes) {
      at = std::mismatch(own.begin() + at, own.end(), was.codes.bytes.begin() + at).first -
           own.begin();
      if (at == own.size()) break;
      texels.push_back(at / bytes);
    }
  }
  std::ranges::sort(texels);
  texels.erase(std::ranges::unique(texels).begin(), texels.end());
  return texels;
}

Expected render_samples(const Request& request, const std::vector<size_t>& texels) {
  Bands bands(request);
  bands.render_only(texels);
  return bands.take();
}

// What `known` becomes when these samples start as `request` has them.
Expected amended(const Request& known_request, Expected known, const Request& request,
                 const std::vector<size_t>& texels) {
  const PhaseTimer timer(Phase::reference);
  Expected fresh = render_samples(request, texels);
  if (known.unchecked > 0) known.unchecked -= render_samples(known_request, texels).unchecked;
  known.unchecked += fresh.unchecked;
  for (const size_t texel : texels) {
    for (size_t i = 0; i < known.images.size(); ++i)
      known.images[i].set(texel, fresh.images[i].range(texel));
    known.alternatives.erase(texel);
  }
  known.alternatives.merge(fresh.alternatives);
  return known;
}

}  // namespace

Expected render(const Request& request) {
  std::optional<Bands> bands;
  {
    const PhaseTimer timer(Phase::reference);
    bands.emplace(request);
  }
  const size_t threads = std::min<size_t>(bands->sample_count() / kSamplesPerThread,
                                          std::thread::hardware_concurrency());
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i) {
    helpers.push_back(std::async(std::launch::async, [&] { bands->render_remaining(); }));
  }
  bands->render_remaining();
  for (auto& helper : helpers) helper.get();
  return bands->take();
}

std::shared_ptr<const Expected> render_cached(Request request) {
  const size_t weight = std::max(bytes_to_remember(request.plan), kCacheBytes / kCacheEntries);
  if (weight > kCacheBytes) return large_memo().get(std::move(request), render);
  if (!request.plan.repetition) return memo().get(std::move(request), render, weight);

  // A large frame asks for its cell again and again, with a few samples that start otherwise.
  std::shared_ptr<const Request> nearest;
  std::vector<size_t> changed;
  for (const auto& known : memo().keys()) {
    auto texels = changed_samples(*known, request);
    if (!texels || (nearest && texels->size() >= changed.size())) continue;
    nearest = known;
    changed = std::move(*texels);
  }
  if (!nearest || changed.size() * kSamplesForEachAmended > cell_of(request.plan).pixels())
    return memo().get(std::move(request), render, weight);
  auto known = memo().get(*nearest, render, weight);
  if (changed.empty()) return known;
  return std::make_shared<const Expected>(amended(*nearest, *known, request, changed));
}

void forget_cached() {
  memo().clear();
  forget_large();
}

void forget_large() { large_memo().clear(); }

}  // namespace tileproof::reference
