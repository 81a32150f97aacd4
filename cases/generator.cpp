#include "generator.h"

#include <utility>

#include "base/random.h"
#include "plan/probe.h"

namespace tileproof::generator {
namespace {

using enum Format;

// Every device can render to these, with four samples too but for the integer one.
constexpr std::array kFormats{R8G8B8A8_UNORM,           R8G8B8A8_SRGB,       R8G8B8A8_UINT,
                              A2B10G10R10_UNORM_PACK32, R16G16B16A16_SFLOAT, R8_UNORM};
constexpr std::array kSampleCounts{1, 4};
constexpr std::array<DepthState, 4> kDepthStates{
    {{}, kOpaque, kDepthTestOnly, {Compare::greater, true}}};
constexpr std::array kEffects{Effect::none, Effect::discard, Effect::early_discard,
                              Effect::depth_output, Effect::none};
constexpr int kSelfRead = 4;
constexpr std::array kLoads{Load::clear, Load::load, Load::dont_care};
constexpr std::array kResolves{ResolveBy::none, ResolveBy::in_pass, ResolveBy::command};
constexpr Options kChoices{4, 4, 6, 2, 3, 3, 4, 5, 3, 3, 2, 2, 3};

enum { kFirstStep, kSecondStep, kSecondPass };
enum { kNoDepth, kDepthOnly, kDepthAndStencil };
enum { kUnmasked, kMasked, kBlended };

Draw draw_under_test(const Options& o, Probe& probe) {
  Draw draw =
      o[kEffect] == kSelfRead
          ? probe.fold(probe.triangle(1, 4), kDepthStates[o[kDepthState]])
          : probe.paint(probe.triangle(1, 4), kDepthStates[o[kDepthState]], kEffects[o[kEffect]]);
  if (o[kDepth] == kDepthAndStencil) draw.stencil = {Compare::not_equal, 3, StencilOp::increment};
  draw.targets.resize(o[kCount] + 1);
  // MAX is the one blend whose result is still a level.
  if (o[kWrite] == kMasked) draw.targets[o[kSlot]].mask = 0b0101;
  if (o[kWrite] == kBlended) draw.targets[o[kSlot]].op = BlendOp::max;
  return draw;
}

}  // namespace

Options options_of(uint32_t seed) {
  Random random(seed);
  Options o{};
  for (size_t i = 0; i < o.size(); ++i) o[i] = random.below(kChoices[i]);
  o[kSlot] %= o[kCount] + 1;
  if (o[kDepth] == kNoDepth) o[kDepthState] = 0;
  if (o[kSamples] == 0) o[kResolve] = 0;
  if (o[kWrite] == kBlended && info(kFormats[o[kFormat]]).is_integer()) o[kWrite] = kUnmasked;
  // A transient attachment has nothing to load, and nothing outside the render area.
  if (o[kCount] == 0 || (o[kSlot] > 0 && kLoads[o[kLoad]] == Load::load)) o[kTransient] = 0;
  return o;
}

Frame frame_of(const Options& o, Format depth_stencil_format) {
  Probe::Setup setup{std::vector(o[kCount] + 1, R8G8B8A8_UNORM)};
  setup.formats[o[kSlot]] = kFormats[o[kFormat]];
  setup.samples = kSampleCounts[o[kSamples]];
  if (o[kDepth] != kNoDepth)
    setup.depth = o[kDepth] == kDepthOnly ? D16_UNORM : depth_stencil_format;
  Probe probe(setup);
  const auto area = o[kArea] ? std::optional(Rect{3, 5, 34, 21}) : std::nullopt;
  probe.pass().area = area;
  probe.attachment(o[kSlot]).load = kLoads[o[kLoad]];

  // What is not cleared or loaded has to be covered.
  const bool must_cover = kLoads[o[kLoad]] == Load::dont_care;
  const DepthState depth = setup.depth ? kOpaque : DepthState{};
  std::vector<Command> draws{
      probe.paint(must_cover ? probe.everywhere(6) : probe.triangle(0, 6), depth),
      probe.paint(probe.triangle(2, 2), depth)};
  if (o[kSubpass] != kFirstStep) probe.add_step(std::exchange(draws, {}));
  if (o[kSubpass] == kSecondPass) probe.add_pass().area = area;
  draws.emplace_back(draw_under_test(o, probe));
  probe.add_step(draws);
  if (o[kCount] > 0) {
    // Only the left part, so that the rest of the first attachment shows the draws before it.
    probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 24, 28});
  }

  for (int view = 1; o[kTransient] && view < std::ssize(probe.pass().attachments); ++view)
    probe.make_transient(view);
  probe.resolve(0, kResolves[o[kResolve]]);
  return probe.frame();
}

std::vector<uint32_t> covering_seeds() {
  return {10,   21,   48,   56,   309,  341,  428,  444,  809,  867,  887,  1104,
          1360, 1494, 1789, 1923, 3474, 3855, 4176, 4222, 4364, 4540, 4581, 5001,
          5024, 5640, 6232, 6944, 7229, 7417, 7516, 7741, 8084, 9445, 9583};
}

}  // namespace tileproof::generator
