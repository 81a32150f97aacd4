#include <algorithm>

#include "explain/need_parts.h"
#include "explain/plain.h"
#include "explain/trees.h"
#include "plan/frame_text.h"
#include "program/library.h"
#include "program/meanings.h"
#include "program/tree/emit.h"

namespace tileproof::explain {
namespace {

using tree::Op;

using ProgramTest = std::function<bool(const Program&)>;

// A program with a tree is edited, and any other is asked for with another meaning.
Need need_of_effect(std::string name, std::string title, Breadth breadth, const ProgramTest& has_it,
                    const std::function<void(Meaning&)>& change_meaning,
                    const TreeEdit& change_tree) {
  const auto change = [=](Program& program) {
    if (!has_it(program)) return;
    Meaning meaning = program.meaning();
    change_meaning(meaning);
    if (meaning.tree) {
      program = with_tree_edited(program, change_tree);
    } else if (meaning.name == kMeshMeaning) {
      program = common_program(meaning);
    } else {
      program = program.interface().reads_attachments() ? Program::wanted_reader(meaning)
                                                        : Program::wanted(meaning);
    }
  };
  const auto is_in = [=](const Frame& frame) {
    return std::ranges::any_of(programs_of(frame.plan), has_it);
  };
  const auto removal = [=](Frame& frame) { for_each_program(frame.plan, change); };
  return need(std::move(name), std::move(title), breadth, is_in, {removal});
}

ProgramTest has_effect(const std::vector<Effect>& effects) {
  return
      [=](const Program& each) { return std::ranges::count(effects, each.meaning().effect) > 0; };
}

bool tree_has_marks(const Program& program, uint16_t marks) {
  return program.meaning().tree && has_marks(*program.meaning().tree, marks);
}

bool has_operation(const Program& program, const std::string& name) {
  const std::optional<Op> op = named<Op>(name);
  if (!op) return program.meaning().name == name;
  if (program.meaning().tree) return program.meaning().tree->has(*op);
  return program.is_built() && tree::has_instruction(program.spirv(Read::input), *op);
}

// The operations must all be there, though a draw may have some of them in each stage.
bool has_code(const Frame& frame, const Values& values) {
  std::vector<Program> own = programs_of(frame.plan);
  std::erase_if(own, [](const Program& each) { return is_plain(each); });
  const auto is_there = [&](const std::string& name) {
    return std::ranges::any_of(own, [&](auto& each) { return has_operation(each, name); });
  };
  return !own.empty() && (are_operations(values) ? std::ranges::all_of(values, is_there)
                                                 : std::ranges::any_of(values, is_there));
}

Values code_in(const Frame& frame) {
  std::set<std::string> operations;
  std::set<std::string> names;
  for (const Program& each : programs_of(frame.plan)) {
    if (is_plain(each)) continue;
    const Meaning& meaning = each.meaning();
    meaning.tree ? operations.merge(operations_in(*meaning.tree))
                 : void(names.insert(meaning.name));
  }
  const std::set<std::string>& values = names.empty() ? operations : names;
  return {values.begin(), values.end()};
}

Need need_of_code() {
  const auto removals = [](const Values& values) {
    const auto is_suspect = [values](const Program& program) {
      const auto has = [&](const std::string& name) { return has_operation(program, name); };
      return values.empty() || std::ranges::any_of(values, has);
    };
    std::vector<Edit> all;
    for (const Plainness how : {Plainness::levels, Plainness::all_bits, Plainness::untextured})
      all.emplace_back([=](Frame& frame) { make_plain(frame, how, is_suspect); });
    return all;
  };
  return {.name = std::string(kShaderCode),
          .title = "shader code",
          .is_in = has_code,
          .removals = removals,
          .values_in = code_in};
}

}  // namespace

bool are_operations(const Values& values) {
  return std::ranges::all_of(values, [](auto& each) { return named<Op>(each).has_value(); });
}

std::vector<Need> needs_of_programs() {
  using enum Breadth;
  using enum Effect;
  const auto to_none = [](Meaning& meaning) { meaning.effect = none; };
  Need precision = need_of_effect(
      "precision", "half precision", narrow,
      [](const Program& each) {
        const Meaning& meaning = each.meaning();
        return meaning.precision != Precision::highp || tree_has_marks(each, tree::kRelaxed) ||
               (meaning.tree && has_short_types(*meaning.tree));
      },
      [](Meaning& meaning) { meaning.precision = Precision::highp; },
      [](TreeEditor& editor) {
        clear_marks(editor, tree::kRelaxed);
        widen(editor);
      });

  return {
      need_of_code(),
      precision,
      need_of_effect(
          "early_tests", "early fragment tests", narrow, has_effect({early_discard}),
          [](Meaning& meaning) { meaning.effect = discard; },
          [](TreeEditor& editor) { editor.tree.tests_early = false; }),
      need_of_effect(
          "depth_output", "depth written by a shader", narrow, has_effect({depth_output}), to_none,
          [](TreeEditor& editor) {
            erase_stores_to(editor,
                            [](auto& target) { return target.is(tree::BuiltIn::FragDepth); });
          }),
      need_of_effect(
          "centroid", "centroid varyings", narrow,
          [](const Program& each) {
            return each.meaning().effect == centroid || tree_has_marks(each, tree::kCentroid);
          },
          to_none, [](TreeEditor& editor) { clear_marks(editor, tree::kCentroid); }),
      need_of_effect(
          "invariant_position", "an invariant position", narrow,
          [](const Program& each) { return each.meaning().style == kInvariantStyle; },
          [](Meaning& meaning) { meaning.style.clear(); },
          [](TreeEditor& editor) { clear_marks(editor, tree::kInvariant); }),
      need_of_effect(
          "discard", "discard", middling,
          [](const Program& each) {
            const SharedTree& own = each.meaning().tree;
            return own ? own->may_discard()
                       : has_effect({discard, early_discard, alpha_test})(each);
          },
          to_none,
          [](TreeEditor& editor) { erase_all(editor, {Op::kill, Op::terminate, Op::demote}); })};
}

}  // namespace tileproof::explain
