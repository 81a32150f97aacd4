#include "explore/state.h"

#include <bit>

#include "base/text.h"
#include "explore/meshes.h"
#include "explore/targets.h"
#include "plan/levels.h"
#include "program/library.h"
#include "program/meanings.h"

namespace tileproof::explore {
namespace {

class StateMaker {
 public:
  StateMaker(Sketch& sketch, Draw& draw, const Freedom& freedom)
      : sketch_(sketch),
        dice_(sketch.dice),
        plan_(sketch.plan()),
        pass_(sketch.pass()),
        step_(sketch.step()),
        draw_(draw),
        meaning_(draw.program.meaning()),
        freedom_(freedom) {}

  void add_all() {
    if (step_.has_depth && plan_.depth_of(pass_) != kUnused) add_depth();
    if (step_.has_depth && plan_.stencil_of(pass_) != kUnused && !dice_.one_in(4)) add_stencil();
    if (!freedom_.keeps_mesh) add_window();
    add_coverage();
    add_targets();
    if (draw_.mesh->corner_count() == 2 && sketch_.uses(Feature::wide_strokes))
      draw_.line_width = dice_.from(2, 5);
    if (meaning_.effect != Effect::early_discard && sketch_.uses(Feature::queries)) add_query();
    if (pass_.view_mask && can_be_stereo() && !dice_.one_in(4))
      draw_.vertex_program = mesh_program(kStereoStyle);
  }

 private:
  bool writes_own_depth() const { return meaning_.effect == Effect::depth_output; }

  bool can_be_stereo() const {
    return !meaning_.tree && draw_.vertex_program.meaning().style.empty() &&
           !draw_.depth.is_biased() && !freedom_.keeps_mesh;
  }

  void add_depth() {
    DepthState& state = draw_.depth;
    if (sketch_.uses(Feature::bounds))
      state.bounds = {{dice_.pick({0.0F, 0.25F, 0.375F}), dice_.pick({0.625F, 0.75F, 1.0F})}};
    // Or else a step with no colour might leave nothing to see.
    const bool must_write = step_.outputs.empty() && step_.commands.empty();
    if (dice_.one_in(7) && !must_write) return;
    state.test = sketch_.has(Feature::reversed_depth)
                     ? dice_.pick({Compare::greater, Compare::greater_or_equal})
                     : dice_.pick({Compare::less, Compare::less, Compare::less_or_equal});
    if (sketch_.uses(Feature::depth_tests))
      state.test =
          dice_.one_in(2) ? dice_.pick({Compare::less, Compare::greater}) : dice_.any<Compare>();
    state.write = !step_.reads_depth && freedom_.spared != plan_.depth_of(pass_) &&
                  (!dice_.one_in(5) || must_write);
    const bool can_be_a_ramp = !freedom_.keeps_mesh && !writes_own_depth() &&
                               draw_.mesh->corner_count() == 3 && !sketch_.has(Feature::tiny);
    if (can_be_a_ramp && sketch_.uses(Feature::bias)) {
      add_bias();
    } else if (can_be_a_ramp && sketch_.uses(Feature::clamp)) {
      state.clamp = !dice_.one_in(4);
      draw_.mesh = random_ramp(dice_, plan_.size_of(pass_), 1);
    }
  }

  // Only a viewport whose sides are powers of two keeps whole pixels on the grid.
  void add_bias() {
    const Size target = plan_.size_of(pass_);
    const Size size{std::max(32, static_cast<int>(std::bit_floor<unsigned>(target.width))),
                    std::max(32, static_cast<int>(std::bit_floor<unsigned>(target.height)))};
    if (size != target) draw_.viewport = Viewport::over(size);
    draw_.mesh = random_ramp(dice_, size, 0.0625);
    DepthState& state = draw_.depth;
    const float unit = plan_.format_of(plan_.depth_of(pass_)) == Format::D16_UNORM ? 100 : 25000;
    state.slope_bias = dice_.pick({0, 2, -3, 8});
    state.constant_bias = unit * dice_.pick({state.slope_bias == 0 ? 2 : 0, 1, -3});
    if (sketch_.dares(30)) state.bias_clamp = dice_.pick({0x1p-9F, -0x1p-9F, 0x1p-7F});
  }

  StencilState random_face() {
    StencilState face{dice_.one_in(2) ? Compare::always : dice_.any<Compare>(),
                      dice_.pick<uint8_t>({0, 1, 2, 0x13, 0x81, 0xc6, 0xff})};
    if (!step_.reads_depth && freedom_.spared != plan_.stencil_of(pass_) && !dice_.one_in(6)) {
      face.on_pass = dice_.one_in(3) ? StencilOp::replace : dice_.any<StencilOp>();
      if (dice_.one_in(2)) face.on_depth_fail = dice_.any<StencilOp>();
      if (dice_.one_in(2)) face.on_fail = dice_.any<StencilOp>();
    }
    const auto mask = [&] { return dice_.pick<uint8_t>({0x0f, 0xf0, 0x3c, 0x81, 0x01, 0}); };
    if (sketch_.uses(Feature::stencil_masks)) face.compare_mask = mask();
    if (sketch_.uses(Feature::stencil_masks)) face.write_mask = mask();
    return face;
  }

  void add_stencil() {
    draw_.stencil = random_face();
    if (sketch_.uses(Feature::two_sided, 80)) draw_.back_stencil = random_face();
  }

  void add_window() {
    if (sketch_.uses(Feature::scissor) || (sketch_.has(Feature::tiny) && dice_.one_in(2)))
      draw_.scissor = dice_.part_of(plan_.area_of(pass_));
    if (draw_.depth.is_biased() || !sketch_.uses(Feature::viewport)) return;
    const Size size = plan_.size_of(pass_);
    Viewport viewport = Viewport::over(size);
    if (dice_.one_in(2)) {
      const Size own{dice_.from(2 * size.width / 3 + 1, 2 * size.width),
                     dice_.from(2 * size.height / 3 + 1, 2 * size.height)};
      viewport.area = {(size.width - own.width) * dice_.from(0, 4) / 4,
                       (size.height - own.height) * dice_.from(0, 4) / 4, own.width, own.height};
    }
    viewport.flipped = dice_.one_in(2);
    if (!writes_own_depth() && dice_.one_in(2)) {
      std::tie(viewport.min_depth, viewport.max_depth) = dice_.pick<std::pair<float, float>>(
          {{1, 0}, {1, 0}, {0.25, 0.75}, {0.875, 0.125}, {0, 0.5}});
    }
    draw_.viewport = viewport;
  }

  void add_coverage() {
    if (sketch_.uses(Feature::culling)) {
      draw_.cull = dice_.one_in(12) ? Cull::both : dice_.pick({Cull::front, Cull::back});
    }
    if (sketch_.uses(Feature::culling) || sketch_.uses(Feature::two_sided))
      draw_.clockwise = dice_.one_in(2);
    draw_.rasterizer_discard = sketch_.uses(Feature::rasterizer_discard, 35);
    // Vulkan leaves open whether either comes before early tests.
    if (meaning_.effect == Effect::early_discard) return;
    if (sketch_.uses(Feature::sample_mask)) draw_.sample_mask = dice_.from(1, 254);
    if (meaning_.name == "paint" && meaning_.style.empty() && !step_.outputs.empty() &&
        step_.outputs[0] != kUnused && !info(plan_.format_of(step_.outputs[0])).is_integer() &&
        sketch_.uses(Feature::alpha_to_coverage)) {
      add_alpha_to_coverage();
    }
  }

  // A narrow channel gets only 0 and 1, for which coverage is defined.
  void add_alpha_to_coverage() {
    const uint32_t narrow = 0b1000 | narrow_channels(plan_, step_);
    draw_.alpha_to_coverage = true;
    draw_.constants["narrow_channels"] = {static_cast<double>(narrow)};
  }

  Target random_blend(Format format) {
    using enum Factor;
    if (!freedom_.may_be_rough || dice_.one_in(6))
      return {kAllChannels, dice_.pick({BlendOp::min, BlendOp::max})};
    if (dice_.one_in(2)) {
      return dice_.pick<Target>(
          {{kAllChannels, BlendOp::add},
           {kAllChannels, BlendOp::add, alpha, one_minus_alpha, alpha, one_minus_alpha},
           {kAllChannels, BlendOp::add, alpha, one_minus_alpha, zero, one},
           {kAllChannels, BlendOp::add, one, one_minus_alpha, one, one_minus_alpha},
           {kAllChannels, BlendOp::add, constant, one_minus_constant, constant,
            one_minus_constant}});
    }
    // Below 0, a factor of SNORM could leave its range.
    const bool may_subtract = info(format).channels[0].numeric != Numeric::snorm;
    return {kAllChannels,
            may_subtract && dice_.one_in(2)
                ? dice_.pick({BlendOp::subtract, BlendOp::reverse_subtract})
                : BlendOp::add,
            dice_.any<Factor>(),
            dice_.any<Factor>(),
            dice_.any<Factor>(),
            dice_.any<Factor>()};
  }

  void add_targets() {
    const bool blends = sketch_.uses(Feature::blending);
    const bool masks = sketch_.uses(Feature::write_masks);
    if (!blends && !masks && !(freedom_.spared && step_.writes(*freedom_.spared))) return;
    for (const int view : step_.outputs) {
      Target& target = draw_.targets.emplace_back();
      if (view == kUnused) continue;
      const Format format = plan_.format_of(view);
      const bool can_blend =
          mixes_everywhere(format) || (!info(format).is_integer() && sketch_.dares(50));
      if (blends && can_blend && !dice_.one_in(4)) target = random_blend(format);
      if (target.op != BlendOp::off && freedom_.may_be_rough) sketch_.roughen(view);
      if (masks && !dice_.one_in(4))
        target.mask = dice_.one_in(2) ? dice_.pick({0, 0b0111, 0b0111, 0b1000}) : dice_.from(1, 14);
      if (view == freedom_.spared) target.mask = 0;
    }
    for (float& each : draw_.blend_constant) each = blends ? dice_.from(1, 15) / 16.0F : 0;
  }

  void add_query() {
    std::vector<Query>& queries = sketch_.plan().queries;
    if (queries.empty() || dice_.one_in(2))
      queries.push_back({text("query {}", queries.size()), sketch_.dares(70)});
    draw_.query = static_cast<int>(queries.size()) - 1;
  }

  Sketch& sketch_;
  Dice& dice_;
  const Plan& plan_;
  const Pass& pass_;
  const Step& step_;
  Draw& draw_;
  const Meaning& meaning_;
  const Freedom& freedom_;
};

}  // namespace

void add_random_state(Sketch& sketch, Draw& draw, const Freedom& freedom) {
  StateMaker(sketch, draw, freedom).add_all();
}

}  // namespace tileproof::explore
