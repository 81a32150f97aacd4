#include <gtest/gtest.h>

#include <cmath>

#include "evaluated.h"
#include "generator/hosts.h"
#include "ideal_device.h"
#include "program/probes.h"
#include "reference/render.h"
#include "trial_of.h"

namespace tileproof::tree {
namespace {

reference::Cell cell_from(Op operation, const Type& type, const std::vector<double>& numbers,
                          Manner manner = {}, uint16_t marks = 0) {
  return evaluated(tree_giving(
                       [&](Builder& b) {
                         Values operands;
                         for (const double number : numbers)
                           operands.push_back(b.constant(type, number));
                         b.marks = marks;
                         return op(operation, operands);
                       },
                       manner))
      .lanes[0];
}

TEST(ShaderOracle, integers_are_exact) {
  const auto gives = [](Op operation, const Type& type, const std::vector<double>& numbers) {
    const reference::Cell cell = cell_from(operation, type, numbers);
    return cell.is_known ? number_of(type, cell.bits) : std::nan("");
  };
  EXPECT_EQ(gives(Op::SDiv, sint(), {-7, 2}), -3);
  EXPECT_EQ(gives(Op::ShiftRightArithmetic, sint(), {-7, 1}), -4);
  EXPECT_EQ(gives(Op::IMul, sint().with_bits(16), {300, 300}), 24464);
  EXPECT_EQ(gives(Op::SNegate, sint().with_bits(16), {-32768}), -32768);
  EXPECT_EQ(gives(Op::FindSMsb, sint(), {-1}), -1);
  EXPECT_EQ(gives(Op::FindSMsb, sint(), {-256}), 7);
  EXPECT_EQ(gives(Op::BitFieldSExtract, sint(), {0xf0, 4, 4}), -1);
  EXPECT_EQ(gives(Op::BitFieldInsert, uint(), {0xffff, 0, 4, 8}), 0xf00f);
  EXPECT_EQ(gives(Op::BitReverse, uint(), {6}), 0x60000000);
}

TEST(ShaderOracle, knows_nothing_that_spirv_leaves_undefined) {
  for (const auto& [operation, type, numbers] :
       std::vector<std::tuple<Op, Type, std::vector<double>>>{
           {Op::UDiv, uint(), {1, 0}},
           {Op::SDiv, sint(), {-0x1p31, -1}},
           {Op::SMod, sint(), {-1, 3}},
           {Op::ShiftLeftLogical, uint(), {1, 32}},
           {Op::SClamp, sint(), {0, 2, 1}},
           {Op::BitFieldUExtract, uint(), {1, 30, 3}},
           {Op::Sqrt, real(), {-1}},
           {Op::Log, real(), {0}},
           {Op::Sin, real(), {4}},
           {Op::Pow, real(), {-2, 2}},
           {Op::Atan2, real(), {0, -1}},
           {Op::FMul, real(), {1e30, 1e30}},
           {Op::FMix, real().with_bits(16), {-4096, 65504, 0.75}},
           {Op::FDiv, real(), {1, 0}},
           {Op::SmoothStep, real(), {1, 1, 1}},
           {Op::IsNan, real(), {std::nan("")}}}) {
    EXPECT_FALSE(cell_from(operation, type, numbers).is_known) << name_of(operation);
  }
  EXPECT_FALSE(cell_from(Op::IAdd, sint(), {30000, 30000}, {}, kRelaxed).is_known);
  EXPECT_FALSE(cell_from(Op::FMul, real(), {200, 200}, {}, kRelaxed).is_known);
  const auto is_stuck = [](const std::function<Value(Builder&)>& body) {
    return evaluated(tree_giving(body)).flow == reference::Machine::Flow::stuck;
  };
  EXPECT_TRUE(is_stuck([](Builder& b) {
    return b.variable(b.constant(array_of(real(), 2), 1))[b.constant(sint(), 2)];
  }));
  EXPECT_TRUE(is_stuck(
      [](Builder& b) { return b.when(b.variable(boolean()), {}), b.constant(real(), 0); }));
  EXPECT_TRUE(is_stuck([](Builder& b) { return b.loop({}, [] {}), b.constant(real(), 0); }));
  EXPECT_TRUE(
      is_stuck([](Builder& b) { return b.constant(uint(), 1) / 0, b.constant(real(), 0); }));
}

TEST(ShaderOracle, a_range_is_as_wide_as_the_precision_table_says) {
  const auto error_of = [](Op operation, const Type& type, const std::vector<double>& numbers,
                           double exact) {
    const reference::Cell cell = cell_from(operation, type, numbers);
    return std::max(cell.high - exact, exact - cell.low);
  };
  EXPECT_EQ(error_of(Op::FAdd, real(), {1.5, 2.25}, 3.75), 0);
  EXPECT_EQ(error_of(Op::FAdd, real(), {1, 0x1p-70}, 1), 0x1p-23);
  EXPECT_EQ(error_of(Op::InverseSqrt, real(), {0.25}, 2), 2 * 0x1p-22);
  EXPECT_EQ(error_of(Op::Exp2, real(), {3}, 8), 9 * 0x1p-20);
  EXPECT_EQ(error_of(Op::Exp2, real().with_bits(16), {3}, 8), 7 * 0x1p-7);
  EXPECT_EQ(error_of(Op::Log2, real(), {1}, 0), 0x1p-21);
  EXPECT_EQ(error_of(Op::Log2, real(), {8}, 3), 3 * 0x1p-22);
  EXPECT_EQ(error_of(Op::Cos, real(), {0}, 1), 0x1p-11);
  EXPECT_NEAR(error_of(Op::Atan, real(), {1}, std::atan(1.0)), 4096 * 0x1p-24, 1e-12);
  EXPECT_EQ(error_of(Op::Round, real(), {2.5}, 2.5), 0.5);
  EXPECT_EQ(error_of(Op::RoundEven, real(), {2.5}, 2), 0);
}

TEST(ShaderOracle, nan_infinity_and_rounding_count_only_under_their_controls) {
  const auto under = [](FloatControl control, Op operation, const std::vector<double>& numbers) {
    return cell_from(operation, real(), numbers, {.control = control}, kPrecise);
  };
  const double nan = std::nan("");
  EXPECT_EQ(under(FloatControl::specials, Op::FDiv, {1, -0.0}).value, -reference::kUnbounded);
  EXPECT_EQ(under(FloatControl::specials, Op::FUnordLessThan, {nan, 0}).bits, 1U);
  EXPECT_FALSE(under(FloatControl::specials, Op::NMin, {nan, 2}).is_known);
  EXPECT_EQ(under(FloatControl::strict, Op::NMin, {nan, 2}).value, 2);
  EXPECT_EQ(under(FloatControl::to_zero, Op::FSub, {1, 0x1p-30}).high, 1 - 0x1p-24);
  EXPECT_EQ(under(FloatControl::to_even, Op::FAdd, {1, 0x1p-24}).high, 1);
  EXPECT_EQ(under(FloatControl::denormals, Op::FMul, {0x1p-126, 0.5}).low, 0x1p-127);
  EXPECT_EQ(under(FloatControl::none, Op::FMul, {0x1p-126, 0.5}).low, 0);
  EXPECT_EQ(under(FloatControl::flushing, Op::FMul, {0x1p-126, 0.5}).high, 0);
}

TEST(ShaderOracle, every_grouping_of_a_sum_of_products_lies_in_its_range) {
  Random random(7);
  for (int round = 0; round < 2000; ++round) {
    std::array<float, 4> x{};
    for (float& each : x)
      each =
          static_cast<float>(std::ldexp(random.between(-1, 1), random.below(round % 2 ? 3 : 20)));
    if (round % 3 == 0) x[2] = std::nextafter(x[1], 0.0F);
    const auto [a, b, c, d] = x;
    const reference::Cell range =
        evaluated(tree_giving([&](Builder& builder) {
          return builder.constant(real(), x[0]) * (builder.constant(real(), x[1]) - x[2]) + x[3];
        })).lanes[0];
    for (const float result : {a * (b - c) + d, a * b - a * c + d, (d - a * c) + a * b,
                               std::fma(a, b - c, d), std::fma(-a, c, std::fma(a, b, d))}) {
      ASSERT_TRUE(result >= range.low && result <= range.high) << round;
    }
    ASSERT_LT(range.high - range.low, 1e-6 * (std::abs(a * b) + std::abs(a * c) + std::abs(d)));
  }
}

// A verdict lets two in a hundred go unchecked, and counts none of a dispatch's.
TEST(ShaderCases, leave_next_to_nothing_open) {
  const Suite suite;
  int frames = 0;
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    const CaseInfo& info = suite.cases()[index];
    if (!info.name.starts_with("Shader.")) continue;
    const Trial trial = suite.trial(index, {});
    for (const Trial::Entry& entry : trial.entries()) {
      validate(entry.frame);
      IdealBench ideal;
      const Judged judged = judge(entry.frame, ideal);
      EXPECT_FALSE(judged.finding.failed()) << info.name << ": " << sentence(judged.finding);
      EXPECT_EQ(std::ranges::count(judged.staged.has_undefined, true), 0) << info.name;
      ++frames;
    }
  }
  EXPECT_GT(frames, 200);
}

bool is_left_open(const Frame& frame) {
  IdealBench ideal;
  return judge(frame, ideal).staged.has_undefined[0];
}

TEST(ShaderCases, a_fragment_of_one_sample_sees_no_other_that_its_pass_wrote) {
  Frame frame = trial_of("Shader.other_samples/subpass_per_sample").entries()[0].frame;
  EXPECT_FALSE(is_left_open(frame));
  Plan& plan = frame.plan;
  plan.passes()[0]->steps.push_back(plan.passes()[1]->steps[0]);
  plan.passes()[1]->attachments[1].load = Load::clear;
  EXPECT_THROW(validate(frame), InvalidPlan);
  plan.operations.pop_back();
  EXPECT_TRUE(is_left_open(frame));
}

TEST(ShaderCases, a_texel_that_two_invocations_write_is_left_open) {
  const auto is_open = [](int cells_to_a_texel) {
    Frame frame;
    programs::add_cells(frame.plan, ShaderStage::compute, Format::R32G32B32A32_UINT, {},
                        [&](Builder& b, Value cell) {
                          const Value at = (cell / cells_to_a_texel).to(Kind::sint);
                          op(Op::write_image, {at, join({cell, cell})});
                          return b.apply(Op::read_image, uint(4), {at});
                        });
    return is_left_open(frame);
  };
  EXPECT_FALSE(is_open(1));
  EXPECT_TRUE(is_open(2));
}

Plan with_probes_interpreted(Plan plan) {
  for (Pass* pass : plan.passes()) {
    for (Step& step : pass->steps) {
      for (Draw* draw : step.draws()) {
        if (is_probe(draw->program.meaning())) draw->program = interpreted_probe(draw->program);
      }
    }
  }
  return plan;
}

// The device draws the one as its tree says, and the other's meaning judges that.
void expect_meanings_agree_with_trees(const Frame& frame, const std::string& name) {
  const Finding finding =
      judged_with({frame.plan, frame.path, {}, {.checkpoints = frame.checks.checkpoints}},
                  [](const Plan& plan, Capture& capture) {
                    capture = ideal_capture(with_probes_interpreted(plan));
                  });
  EXPECT_FALSE(finding.failed()) << name << ": " << sentence(finding);
}

TEST(Probes, mean_what_their_trees_compute) {
  for (const char* name :
       {"Visibility.self_read/subpass_1x_rgba8", "Visibility.four_inputs/subpass",
        "Engine.shadow_map/subpass_nearest_d16", "Tile.generated/subpass_seed_10"}) {
    expect_meanings_agree_with_trees(trial_of(name).entries()[0].frame, name);
  }
}

TEST(Probes, take_any_mix_of_up_to_eight_attachments) {
  using enum Format;
  Probe probe({{R32_UINT, R8G8B8A8_UINT, R5G6B5_UNORM_PACK16, R8_UINT, R16G16_SFLOAT, R8G8B8A8_UINT,
                R8_UINT, R8G8B8A8_UNORM},
               D16_UNORM,
               1,
               {9, 7}});
  probe
      .add_step({probe.paint(probe.everywhere(5), kOpaque, Effect::depth_output),
                 probe.paint(probe.triangle(0), {}, Effect::discard)})
      .outputs[2] = kUnused;
  probe.add_step({probe.fold(probe.triangle(1))});
  probe.add_reading_step({"gather"}, true);
  expect_meanings_agree_with_trees(probe.frame(), "eight attachments");
}

TEST(ShaderOracle, an_integer_target_with_no_alpha_ignores_that_of_its_output) {
  Probe probe({{Format::R8_UINT}});
  probe.add_step({});
  Frame frame = probe.frame();
  programs::add_draw(frame.plan, probe.everywhere(),
                     {[](Builder& b) { b.output(0).set(b.constant(tree::uint(4), 9)); }});
  IdealDevice device;
  EXPECT_EQ(judge(frame, device).staged.unchecked, 0U);
}

}  // namespace
}  // namespace tileproof::tree
