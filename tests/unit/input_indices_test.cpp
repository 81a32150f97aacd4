// The input attachment indices that a device is given for a step.

#include "gpu/input_indices.h"

#include <gtest/gtest.h>

#include "plan/probe.h"

namespace tileproof {
namespace {

constexpr int kDepth = 4;

std::vector<int> views_for(const Step& step) {
  const Plan plan = Probe({std::vector(4, Format::R8G8B8A8_UNORM), Format::D16_UNORM}).plan();
  return gpu::views_by_input_index(plan, *plan.passes()[0], step);
}

TEST(InputIndices, three_inputs_and_depth_take_four) {
  EXPECT_EQ(views_for({.outputs = {0}, .inputs = {kUnused, 1, 2, 3}, .reads_depth = true}),
            (std::vector{1, 2, 3, kDepth}));
  EXPECT_EQ(views_for({.outputs = {0}, .inputs = {kUnused, 1, kUnused, 3}}), (std::vector{1, 3}));
  EXPECT_EQ(views_for({.outputs = {0}, .inputs = {kUnused}, .reads_depth = true}),
            std::vector{kDepth});
}

TEST(InputIndices, only_a_step_that_reorders_keeps_its_gaps_and_never_beyond_four) {
  Step reordering{.outputs = {2}, .inputs = {kUnused, 3, 0, 1}};
  EXPECT_EQ(views_for(reordering), reordering.inputs);
  reordering.reads_depth = true;
  EXPECT_EQ(views_for(reordering), (std::vector{3, 0, 1, kDepth}));
  const Step decal{.outputs = {kUnused, 1}, .inputs = {kUnused, 1, 2}};
  EXPECT_EQ(views_for(decal), (std::vector{1, 2}));
}

TEST(InputIndices, only_that_decoration_is_renumbered) {
  constexpr uint32_t kDecorate = 0x40047;
  constexpr uint32_t kConstant = 0x4002b;
  constexpr uint32_t kBinding = 33;
  constexpr uint32_t kIndex = 43;
  const auto module = [](uint32_t first, uint32_t second) {
    return std::vector<uint32_t>{0x07230203, 0x10300,   0, 20,       0, kDecorate, 7, kIndex,
                                 first,      kDecorate, 7, kBinding, 3, kDecorate, 8, kIndex,
                                 second,     kConstant, 9, kIndex,   3};
  };
  EXPECT_EQ(gpu::with_input_indices(module(1, 3), std::vector<uint32_t>{1, 3}), module(0, 1));
}

}  // namespace
}  // namespace tileproof
