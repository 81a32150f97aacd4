#include "plan/frame_text.h"

#include <gtest/gtest.h>

#include "plan/probe.h"
#include "program/library.h"
#include "program/text/assembly.h"
#include "program/text/source.h"
#include "program/tree/builder.h"

namespace tileproof {
namespace {

bool has_words(const std::string& all, std::string_view words) {
  return all.find(words) != all.npos;
}

Frame frame_of_draws(int count) {
  Probe probe({.depth = Format::D16_UNORM, .samples = 4});
  std::vector<Command> draws;
  for (int i = 0; i < count; ++i) draws.emplace_back(probe.paint(probe.triangle(i), kOpaque));
  std::get<Draw>(draws[0]).targets = {{.mask = 5}};
  probe.add_step(draws);
  return probe.frame();
}

TEST(FrameText, NamesOnlyTheUnusualState) {
  const std::string all = frame_text(frame_of_draws(1));
  EXPECT_TRUE(has_words(all, "D16_UNORM, 44x28, 4 samples")) << all;
  EXPECT_TRUE(has_words(all, "output 0 writes RB; depth test less; depth write\n"));
  EXPECT_TRUE(has_words(all, "void main() {"));
  EXPECT_FALSE(has_words(all, "stencil always"));
}

TEST(FrameText, IsBoundedAndSaysWhatWasCut) {
  Frame frame = frame_of_draws(300);
  EXPECT_TRUE(has_words(frame_text(frame), "... 293 more draws"));
  frame.plan.operations.resize(50, frame.plan.operations[0]);
  const std::string all = frame_text(frame);
  EXPECT_LE(std::ranges::count(all, '\n'), 402);
  EXPECT_TRUE(has_words(all, "more lines are left out"));
  EXPECT_TRUE(has_words(all, "void main() {"));
}

TEST(FrameText, WithholdsAnEnginesOwnShaders) {
  Frame frame = frame_of_draws(1);
  EXPECT_FALSE(holds_engine_shaders(frame));
  Program& program = frame.plan.passes()[0]->steps[0].draws()[0]->program;
  Meaning meaning = program.meaning();
  meaning.packing = Packing{.engine_functions = true};
  program = Program(meaning, program.interface(), program.modules());
  EXPECT_TRUE(holds_engine_shaders(frame));
  const std::string all = frame_text(frame);
  EXPECT_TRUE(has_words(all, "withheld"));
  EXPECT_FALSE(has_words(all, "void main() {"));
}

TEST(FrameText, FoldsAValueOnlyWhereNoStoreLiesBetween) {
  tree::Builder b({.outputs = {Scalar::real}});
  const tree::Value held = b.variable(b.constant(tree::real(4), 1));
  const tree::Value before = held.get();
  held.set(held * held + before.lanes("wzyx"));
  b.output(0).set(before - held);
  const std::string source = source_of(b.finish());
  EXPECT_TRUE(has_words(source, "vec4 t0 = v0;\n  v0 = (v0 * v0) + t0.wzyx;\n  out0 = t0 - v0;"))
      << source;
}

TEST(FrameText, DisassemblesAProgramWithNoTree) {
  const Program program = mesh_program();
  EXPECT_EQ(source_of(program), "");
  EXPECT_TRUE(has_words(assembly_of(program.modules()[0].words), "OpEntryPoint Vertex %"));
}

}  // namespace
}  // namespace tileproof
