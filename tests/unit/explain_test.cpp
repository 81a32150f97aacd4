// The search for causes, on devices whose faults are predicates on a frame.
#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "base/text.h"
#include "explain/casebook.h"
#include "explain/needs.h"
#include "explain/plain.h"
#include "explain/repair.h"
#include "explain/trees.h"
#include "explore/random_frame.h"
#include "generator/structures.h"
#include "generator/table.h"
#include "judge/ideal.h"
#include "plan/frame_file.h"
#include "plan/frame_text.h"
#include "plan/probe.h"

namespace tileproof::explain {
namespace {

using Names = std::vector<std::string>;
using FrameFault = std::function<bool(const Frame&)>;

class PredicateDevice : public Laboratory {
 public:
  explicit PredicateDevice(FrameFault fails) : fails_(std::move(fails)) {}

  std::vector<Outcome> judge(const std::vector<Experiment>& experiments, Symptom /*expected*/,
                             const std::string& /*mode*/) override {
    std::vector<Outcome> outcomes;
    for (const Experiment& each : experiments) {
      if (--experiments_left < 0) throw OutOfTime{};
      const Outcome wrong{false, Symptom::wrong_values, {Blame::driver, Basis::spec, "output"}};
      outcomes.push_back(fails_(frame_from_json(each.frame)) ? wrong : Outcome{true});
    }
    return outcomes;
  }
  void start_afresh() override {}
  size_t width() const override { return 2; }

  int experiments_left = INT32_MAX;

 private:
  FrameFault fails_;
};

bool frame_has(const Frame& frame, const char* need) { return need_named(need)->is_in(frame, {}); }

FrameFault with_all(const std::vector<const char*>& needs) {
  return [=](const Frame& frame) {
    return std::ranges::all_of(needs, [&](const char* need) { return frame_has(frame, need); });
  };
}

// It has something of everything that these tests' faults are about.
Frame busy_frame(int samples, bool masks, bool blends) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM, Format::R16G16B16A16_SFLOAT},
               .depth = Format::D16_UNORM,
               .samples = samples});
  Draw second = probe.paint(probe.triangle(2, 3), kOpaque, Effect::discard);
  if (masks) second.targets = {{0b0101}};
  Draw third = probe.paint(probe.shared_edges(2), kDepthTestOnly);
  if (blends) third.targets = {{.op = BlendOp::max}};
  probe.add_step({probe.paint(probe.triangle(1), kOpaque), second, third});
  probe.add_reading_step();
  Frame frame = probe.frame();
  frame.recording.ways.draws = way::Draws::indexed16;
  return frame;
}

Casebook casebook_of(const std::vector<Frame>& frames, Status status = Status::fail) {
  Casebook casebook;
  for (const Frame& frame : frames) {
    casebook.failures.push_back({text("case {}", casebook.failures.size()),
                                 status,
                                 {Blame::driver, Basis::spec, "output"},
                                 "",
                                 [frame] { return frame; }});
  }
  return casebook;
}

Casebook explained(const FrameFault& fails, const std::vector<Frame>& frames,
                   Status status = Status::fail) {
  Casebook casebook = casebook_of(frames, status);
  PredicateDevice device(fails);
  Notebook notebook{device};
  explain_failures(casebook, notebook, [] {});
  EXPECT_TRUE(casebook.explanation.finished);
  return casebook;
}

TEST(Explain, finds_the_needs_and_no_others_in_a_frame_of_one_draw) {
  const Casebook found = explained(with_all({"msaa", "write_mask"}),
                                   {busy_frame(4, true, true), busy_frame(4, true, false)});
  ASSERT_EQ(found.explanation.causes.size(), 1U);
  const FoundCause& cause = found.explanation.causes[0];
  EXPECT_EQ(cause.needs, (Names{"write_mask", "msaa"}));
  EXPECT_EQ(cause.remedies, (Names{"without.write_mask", "without.msaa"}));
  EXPECT_EQ(cause.cases.size(), 2U);
  EXPECT_EQ(cause.proofs.at("without.msaa").failing_frames, 2);
  EXPECT_EQ(found.small_frames[0].plan.invocations().size(), 1U);
  EXPECT_EQ(found.small_frames[0].recording, Recording{});
}

TEST(Explain, two_faults_are_two_causes_even_in_one_frame) {
  const auto either = [](const Frame& frame) {
    return frame_has(frame, "write_mask") || frame_has(frame, "blending");
  };
  const Casebook found = explained(
      either, {busy_frame(1, true, true), busy_frame(1, true, false), busy_frame(1, false, true)});
  std::set<Names> needs;
  size_t cases = 0;
  for (const FoundCause& cause : found.explanation.causes) {
    needs.insert(cause.needs);
    cases += cause.cases.size();
    EXPECT_EQ(cause.remedies, Names{"without." + cause.needs[0]});
  }
  EXPECT_EQ(needs, (std::set<Names>{{"write_mask"}, {"blending"}}));
  EXPECT_EQ(cases, 3U);
}

TEST(Explain, a_slow_frame_is_not_taken_for_the_hang) {
  struct SlowDevice : PredicateDevice {
    SlowDevice() : PredicateDevice({}) {}
    std::vector<Outcome> judge(const std::vector<Experiment>& experiments, Symptom /*expected*/,
                               const std::string& /*mode*/) override {
      std::vector<Outcome> outcomes;
      for (const Experiment& each : experiments) {
        const Frame frame = frame_from_json(each.frame);
        const bool is_large = frame_has(frame, "large_target");
        const bool hangs = is_large && (frame_has(frame, "write_mask") || !each.may_be_slow);
        outcomes.push_back(hangs ? Outcome{false, Symptom::hang, {Blame::driver}} : Outcome{true});
      }
      return outcomes;
    }
  } device;
  Frame frame = busy_frame(1, true, false);
  frame.plan.repetition = Repetition{.over = {1600, 720}};
  Casebook casebook = casebook_of({frame}, Status::timeout);
  casebook.failures[0].cause.rule_id = id_of(Rule::renders);
  Notebook notebook{device};
  explain_failures(casebook, notebook, [] {});
  const Names& needs = casebook.explanation.causes.at(0).needs;
  EXPECT_EQ(std::set(needs.begin(), needs.end()),
            (std::set<std::string>{"write_mask", "large_target"}));
}

TEST(Explain, a_clear_in_place_of_a_load_grows_with_the_render_area) {
  Frame frame = plainest_frame(Path::subpass);
  auto& pass = std::get<Pass>(frame.plan.operations[0]);
  pass.area = {0, 1, 2, 2};
  pass.attachments[0].load = Load::dont_care;
  std::vector<Command>& commands = pass.steps[0].commands;
  commands.insert(commands.begin(), ClearRect{pass.attachments[0].view, *pass.area});
  for (const Edit& edit : need_named("render_area")->removals({})) {
    const Plan plan = repaired(frame, edit, nullptr).value().plan;
    const Pass& widened = *plan.passes()[0];
    EXPECT_EQ(std::get<ClearRect>(widened.steps[0].commands[0]).area, whole(plan.size_of(widened)));
  }
}

TEST(Explain, a_remedy_that_a_fresh_frame_refutes_is_not_listed) {
  const auto fails = [](const Frame& frame) {
    const auto is_met = [&](const char* need) { return frame_has(frame, need); };
    return is_met("msaa") && std::ranges::any_of(std::array{"write_mask", "culling", "stencil_test",
                                                            "viewport", "render_area"},
                                                 is_met);
  };
  const FoundCause cause = explained(fails, {busy_frame(4, true, false)}).explanation.causes.at(0);
  EXPECT_EQ(cause.needs, (Names{"write_mask", "msaa"}));
  EXPECT_EQ(cause.remedies, Names{"without.msaa"});
}

TEST(Explain, another_bug_that_shares_a_broad_need_refutes_no_remedy) {
  const auto fails = [](const Frame& frame) {
    const bool is_the_cause = with_all({"write_mask", "blending", "depth_test"})(frame);
    return is_the_cause || with_all({"depth_test", "msaa"})(frame);
  };
  const FoundCause cause = explained(fails, {busy_frame(1, true, true)}).explanation.causes.at(0);
  EXPECT_EQ(cause.remedies.size(), 3U);
}

TEST(Explain, resolves_of_steps_that_are_one_rendering_are_several) {
  Probe probe({.samples = 4});
  for (const int attachment : {0, 1}) {
    probe.add_step({});
    probe.resolve(attachment, ResolveBy::in_pass);
  }
  Frame frame = probe.frame();
  frame.path = Path::subpass;
  EXPECT_FALSE(frame_has(frame, "several_resolves"));
  frame.path = Path::local_read;
  EXPECT_TRUE(frame_has(frame, "several_resolves"));
  for (const Edit& edit : need_named("several_resolves")->removals({})) {
    const Frame lesser = repaired(frame, edit, nullptr).value();
    EXPECT_TRUE(frame_has(lesser, "resolve_in_pass") && !frame_has(lesser, "several_resolves"));
  }
}

TEST(Explain, a_path_is_a_remedy_only_if_every_failing_frame_passes_there) {
  const auto fails = [](const Frame& frame) {
    const bool spares = frame.path == Path::dynamic ||
                        (frame.path == Path::sampled && !frame_has(frame, "blending"));
    return frame_has(frame, "write_mask") && !spares;
  };
  const FoundCause cause = explained(fails, {busy_frame(1, true, false), busy_frame(1, true, true)})
                               .explanation.causes.at(0);
  EXPECT_EQ(cause.paths.at("sampled"), Status::pass);
  EXPECT_EQ(cause.remedies, (Names{"path.dynamic", "without.write_mask"}));
}

TEST(Explain, values_are_those_that_fail) {
  const auto fails = [](const Frame& frame) { return frame.recording.ways.is_indexed(); };
  const FoundCause cause = explained(fails, {busy_frame(1, false, false)}).explanation.causes.at(0);
  EXPECT_EQ(cause.needs, Names{"recorded.draws"});
  EXPECT_EQ(cause.values.at("recorded.draws"),
            (Names{"indexed16", "indexed32", "indexed_counted", "indexed_indirect"}));
}

TEST(Explain, a_device_that_draws_nothing_is_one_cause_with_no_remedy) {
  const Casebook found = explained([](const Frame&) { return true; },
                                   {busy_frame(4, true, true), busy_frame(1, false, false)});
  ASSERT_EQ(found.explanation.causes.size(), 1U);
  const FoundCause& cause = found.explanation.causes[0];
  EXPECT_TRUE(cause.any_frame && cause.needs.empty() && cause.remedies.empty() && !cause.rate);
  EXPECT_EQ(cause.cases.size(), 2U);
}

TEST(Explain, a_failure_that_comes_and_goes_in_any_frame_has_its_rate) {
  const auto now_and_then = [count = 0](const Frame&) mutable { return ++count % 20 == 0; };
  const Casebook found = explained(
      now_and_then, {busy_frame(4, true, true), busy_frame(1, false, false)}, Status::flake);
  ASSERT_EQ(found.explanation.causes.size(), 1U);
  const FoundCause& cause = found.explanation.causes[0];
  EXPECT_TRUE(cause.any_frame && cause.remedies.empty());
  EXPECT_NEAR(1.0 * cause.rate.value().failures / cause.rate->tries, 0.05, 0.01);
  EXPECT_EQ(cause.cases.size(), 2U);
}

TEST(Explain, a_failure_that_does_not_come_again_has_no_cause) {
  EXPECT_TRUE(explained([](const Frame&) { return false; }, {busy_frame(1, true, true)})
                  .explanation.causes.empty());
}

TEST(Explain, it_goes_on_from_a_frame_that_is_half_shrunk) {
  Casebook casebook = casebook_of({busy_frame(4, true, true)});
  PredicateDevice device(with_all({"msaa", "write_mask"}));
  device.experiments_left = 20;
  Notebook notebook{device};
  EXPECT_THROW(explain_failures(casebook, notebook, [] {}), OutOfTime);
  EXPECT_FALSE(casebook.explanation.finished);
  ASSERT_TRUE(casebook.explanation.under_way && casebook.under_way);
  EXPECT_LT(casebook.under_way->plan.invocations().size(), 4U);

  device.experiments_left = INT32_MAX;
  Notebook next{device};
  explain_failures(casebook, next, [] {});
  EXPECT_EQ(casebook.explanation.causes.at(0).needs, (Names{"write_mask", "msaa"}));
}

programs::Row reversing_row() {
  return programs::routine("", [](tree::Builder& b, tree::Value x, tree::Value y) {
    const tree::Value sum = b.variable(x);
    b.count_to(3, [&](tree::Value i) { sum.set(sum * 5 + op(tree::Op::BitReverse, {y >> i})); });
    return max(sum, y);
  });
}

TEST(Explain, a_program_is_shrunk_to_its_operation) {
  const auto miscompiles = [](const Frame& frame) {
    return std::ranges::any_of(programs_of(frame.plan), [](const Program& each) {
      return each.meaning().tree && each.meaning().tree->has(tree::Op::BitReverse);
    });
  };
  const Frame table = programs::table_frames({reversing_row()}, {.columns = 4})[0];
  const FoundCause cause = explained(miscompiles, {table}).explanation.causes.at(0);
  EXPECT_EQ(cause.needs, Names{"shader_code"});
  EXPECT_EQ(cause.values.at("shader_code"), Names{"BitReverse"});
}

TEST(Explain, a_loop_that_an_edit_has_made_endless_reaches_no_device) {
  Frame table = programs::table_frames({reversing_row()}, {.columns = 4})[0];
  require_defined_behaviour(table.plan);
  for_each_draw(table.plan, [](Draw& draw) {
    draw.program = with_tree_edited(draw.program, [](TreeEditor& editor) {
      for (tree::Id id = 0; id < editor.tree.nodes.size(); ++id) {
        if (editor.tree[id].op == tree::Op::ULessThan) editor.make_constant(id, 1);
      }
    });
  });
  EXPECT_THROW(require_defined_behaviour(table.plan), std::logic_error);
}

TEST(Explain, no_edit_changes_where_an_invocation_writes) {
  const Frame table =
      programs::table_frames({reversing_row()}, {.stage = ShaderStage::compute, .columns = 4})[0];
  const Program program = table.plan.invocations()[0]->program;
  const Program simplest = with_tree_edited(program, [&](TreeEditor& editor) {
    for (const TreeEdit& edit : constant_values(*program.meaning().tree, 0)) edit(editor);
  });
  EXPECT_FALSE(simplest.meaning().tree->has(tree::Op::BitReverse));
  EXPECT_TRUE(
      simplest.meaning().tree->find(tree::BuiltIn::GlobalInvocationId, tree::Storage::input));
}

TEST(Needs, each_can_be_taken_from_some_random_frame) {
  std::set<std::string> left;
  for (const Need& each : all_needs()) left.insert(each.name);
  // No frame that is judged reads a view of another format.
  left.erase("other_format_view");
  for (uint32_t seed = 0; seed < 3000 && !left.empty(); ++seed) {
    const Frame frame = explore::random_frame(seed, Format::D24_UNORM_S8_UINT);
    std::erase_if(left, [&](const std::string& name) {
      const Need& need = *need_named(name);
      const Values values = need.values_in ? need.values_in(frame) : Values{};
      return need.is_in(frame, {}) &&
             std::ranges::any_of(need.removals(values), [&](const Edit& edit) {
               const Candidate without = repaired(frame, edit, nullptr);
               return without && !need.is_in(*without, values);
             });
    });
  }
  EXPECT_EQ(left, std::set<std::string>{});
}

TEST(Needs, the_manual_lists_exactly_these) {
  const std::string here = __FILE__;
  std::ifstream manual(here.substr(0, here.rfind("tests/")) + "docs/causes.md");
  std::set<std::string> listed;
  std::string line;
  while (std::getline(manual, line) && line != "## Needs") continue;
  while (std::getline(manual, line) && line != "## Remedies") {
    const std::string cell = line.starts_with("| ") ? line.substr(0, line.find(" | ")) : "";
    for (size_t at = cell.find('`'); at != std::string::npos;
         at = cell.find('`', cell.find('`', at + 1) + 1))
      listed.insert(cell.substr(at + 1, cell.find('`', at + 1) - at - 1));
  }
  std::set<std::string> known;
  for (const Need& each : all_needs())
    known.insert(each.name.starts_with("recorded.") ? "recorded.KIND" : each.name);
  EXPECT_EQ(listed, known);
}

}  // namespace
}  // namespace tileproof::explain
