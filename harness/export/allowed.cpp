#include "export/allowed.h"

#include "base/random.h"
#include "export/ranges.h"
#include "export/ranks.h"
#include "judge/expectations.h"
#include "judge/queries.h"
#include "judge/twins.h"
#include "plan/frame_text.h"
#include "plan/link.h"

namespace tileproof::exporting {
namespace {

// A part is run on the likeliest contents, then the lowest, the highest, and mixtures of them.
constexpr int kRunsOfATransfer = 3;

int runs_of_a_program(size_t samples) {
  constexpr size_t kSamplesInAll = 500'000;
  return static_cast<int>(std::clamp<size_t>(kSamplesInAll / samples, 7, 32));
}

class Chain {
 public:
  Chain(const Frame& rendering, bool by_contract)
      : frame_(rendering),
        plan_(with_samples_in_memory(rendering.plan)),
        by_contract_(by_contract),
        packed_(packed_channels(plan_, rendering.checks)),
        held_(packed_.size()),
        counts_(plan_.queries.size()) {}

  Allowed run() {
    // A generated program may branch on what it reads, so it must read codes and not ranges.
    const std::vector<PartsOfStage> stages =
        stages_of(plan_, has_generated_programs(plan_) ? frame_.checks.checkpoints
                                                       : std::vector<std::string>());
    std::optional<size_t> last_operation;
    for (const PartsOfStage& stage : stages) {
      for (const Part& part : stage) {
        if (last_operation && *last_operation < part.first_operation)
          discard_after(*last_operation);
        add(part);
        last_operation = part.last_operation;
      }
    }
    if (last_operation) discard_after(*last_operation);
    Allowed allowed{.counts = counts_};
    for (const Plane& plane : frame_.plan.planes()) {
      const int index = plane.buffer == kUnused ? static_cast<int>(allowed.planes.size())
                                                : plan_.plane_of_buffer(plane.buffer);
      const bool is_kept = plane.buffer == kUnused ? !plan_.images[plane.image].transient
                                                   : !held_[index].ideal.empty();
      allowed.planes.push_back(is_kept ? as_read_back(index) : ExpectedImage());
    }
    return allowed;
  }

 private:
  reference::Contents contents_of(int plane, int run) {
    const ExpectedImage& held = held_[plane];
    reference::Contents contents{run == 1   ? held.low
                                 : run == 2 ? held.high
                                            : held.ideal,
                                 {},
                                 packed_[plane]};
    const FormatInfo& format = info(held.ideal.format);
    for (size_t texel = 0; texel < held.states.size(); ++texel) {
      if (held.states[texel].undefined & all_ones(format.channel_count)) {
        contents.undefined.resize(held.states.size());
        contents.undefined[texel] = held.states[texel].undefined;
      }
      if (run < kRunsOfATransfer) continue;
      TexelRange range = held.range(texel);
      for (int c = 0; c < format.channel_count; ++c) {
        const Channel& channel = format.channels[c];
        const int64_t low = channel.rank(range.low[c]);
        const int64_t codes = channel.rank(range.high[c]) - low + 1;
        if (codes > 1) range.ideal[c] = code_of_rank(channel, low + random_.next() % codes);
      }
      contents.codes.set_codes(texel, range.ideal);
    }
    return contents;
  }

  std::shared_ptr<const Expected> expected_of(const Part& part, const std::vector<int>& inputs,
                                              int run) {
    std::vector<reference::Contents> before(held_.size());
    for (const int plane : inputs) before[plane] = contents_of(plane, run);
    const auto* pass = std::get_if<Pass>(&frame_.plan.operations[part.last_operation]);
    const Expectation expectation = expectation_of(
        plan_, part, std::move(before), {true, pass && pass->on_chip_samples, frame_.path});
    return by_contract_ && expectation.counted_on ? expectation.counted_on : expectation.legal;
  }

  void add(const Part& part) {
    std::vector<int> inputs = part.planes;
    inputs.insert(inputs.end(), part.sources.begin(), part.sources.end());
    const bool is_exact = std::ranges::all_of(
        inputs, [&](int plane) { return held_[plane].low == held_[plane].high; });
    const bool runs_programs = std::holds_alternative<Part::Steps>(part.work) ||
                               std::holds_alternative<const Dispatch*>(part.work);
    const std::shared_ptr<const Expected> first = expected_of(part, inputs, 0);
    const std::vector<ExpectedImage> likeliest = without_alternatives(*first);
    std::vector<ExpectedImage> images = likeliest;
    std::vector<SampleCount> counts = first->counts;
    const int runs = is_exact        ? 1
                     : runs_programs ? runs_of_a_program(images[0].states.size())
                                     : kRunsOfATransfer;
    for (int run = 1; run < runs; ++run) {
      const std::shared_ptr<const Expected> next = expected_of(part, inputs, run);
      const std::vector<ExpectedImage> others = without_alternatives(*next);
      for (size_t i = 0; i < images.size(); ++i) {
        for (size_t texel = 0; texel < images[i].states.size(); ++texel) {
          TexelRange range = images[i].range(texel);
          take_in(info(images[i].ideal.format), others[i].range(texel), range);
          images[i].set(texel, range);
        }
      }
      for (size_t query = 0; query < counts.size(); ++query) {
        counts[query].least = std::min(counts[query].least, next->counts[query].least);
        counts[query].most = std::max(counts[query].most, next->counts[query].most);
      }
    }
    for (size_t i = 0; i < images.size(); ++i) {
      if (runs > kRunsOfATransfer)
        allow_for_what_was_not_tried(likeliest[i], !part.sources.empty(), images[i]);
      keep(part.planes[i], std::move(images[i]));
    }
    for (size_t query = 0; query < counts.size(); ++query) counts_[query] += counts[query];
  }

  // A texel that a part leaves alone keeps the story of the part that wrote it.
  void keep(int plane, ExpectedImage image) {
    const std::vector<TexelState>& earlier = held_[plane].states;
    for (size_t texel = 0; texel < earlier.size(); ++texel) {
      TexelState& state = image.states[texel];
      if (state.origin != Origin::kept) continue;
      const uint8_t undefined = state.undefined;
      state = earlier[texel];
      state.undefined = undefined;
    }
    held_[plane] = std::move(image);
  }

  void discard_after(size_t operation) {
    // A pass that multisamples on chip discards its own attachments, and not only their stand-ins.
    std::vector<int> planes = discarded_by(plan_, operation);
    std::ranges::copy(discarded_by(frame_.plan, operation), std::back_inserter(planes));
    for (const int plane : planes) {
      const Rect area = plan_.area_of(std::get<Pass>(plan_.operations[operation]));
      ExpectedImage& image = held_[plane];
      if (image.ideal.empty()) image = reference::untouched({}, plan_, plane);
      for (int y = area.y; y < area.y + area.height; ++y) {
        const size_t end = image.ideal.index(area.x + area.width, y);
        for (size_t texel = image.ideal.index(area.x, y); texel < end; ++texel)
          image.states[texel].undefined = kAllChannels;
      }
    }
  }

  // An engine's own code may leave anything in bits that belong to no field.
  uint8_t channels_with_spare_bits(int plane, const FormatInfo& format) const {
    if (!packed_[plane] || !holds_engine_shaders(frame_)) return 0;
    std::array<uint32_t, 4> used{};
    for (const Lane& lane :
         lanes_of(plan_, frame_.checks, std::array{plane}, plan_.step_names().back())) {
      for (const Lane::Part& part : lane.parts)
        used[part.channel] |= all_ones(part.bits) << part.shift;
    }
    uint8_t spare = 0;
    for (int c = 0; c < format.channel_count; ++c) spare |= (used[c] != format.masks[c]) << c;
    return spare;
  }

  ExpectedImage as_read_back(int plane) {
    ExpectedImage image = held_[plane].ideal.empty() ? reference::untouched({}, plan_, plane)
                                                     : std::move(held_[plane]);
    const FormatInfo& format = info(image.ideal.format);
    const uint8_t spare = channels_with_spare_bits(plane, format);
    for (size_t texel = 0; packed_[plane] && texel < image.states.size(); ++texel) {
      TexelRange range = image.range(texel);
      range.state.undefined |= spare;
      for (int c = 0; c < format.channel_count; ++c) {
        const bool may_round = format.channels[c].numeric == Numeric::unorm && !by_contract_;
        if (may_round && (packed_[plane] >> c & 1))
          widen(format.channels[c], std::max<int>(range.state.writes, 1), range, c);
      }
      image.set(texel, range);
    }
    return image;
  }

  const Frame& frame_;
  const Plan plan_;
  const bool by_contract_;
  const std::vector<uint8_t> packed_;
  std::vector<ExpectedImage> held_;  // Empty while a plane has its first contents.
  std::vector<SampleCount> counts_;
  Random random_{1};
};

}  // namespace

std::optional<std::array<int64_t, 2>> Allowed::range_of(int plane, size_t texel,
                                                        int channel) const {
  const ExpectedImage& image = planes[plane];
  if (image.states[texel].undefined >> channel & 1) return {};
  const Channel& own = info(image.ideal.format).channels[channel];
  const int64_t low = own.rank(image.low.codes(texel)[channel]);
  const int64_t high = own.rank(image.high.codes(texel)[channel]);
  // A float with no bound may be NaN as well.
  if (low < lowest_rank(own) || high > highest_rank(own)) return {};
  if (low == lowest_rank(own) && high == highest_rank(own)) return {};
  return std::array{low, high};
}

Allowed allowed_in(const Frame& rendering, bool by_contract) {
  Allowed allowed = Chain(rendering, by_contract).run();
  for (size_t query = 0; query < allowed.counts.size(); ++query)
    allowed.counts[query] = allowed_for(rendering.plan.queries[query], allowed.counts[query]);
  return allowed;
}

}  // namespace tileproof::exporting
