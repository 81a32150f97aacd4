#include "judge/wrong_operation.h"

#include "base/text.h"
#include "judge/twins.h"
#include "plan/lack.h"
#include "plan/link.h"
#include "program/tree/builder.h"
#include "program/tree/tracing.h"
#include "reference/tree/account.h"

namespace tileproof {
namespace {

using reference::Account;
using reference::Cell;
using reference::TraceStep;

std::string number_text(const tree::Type& type, double number) {
  if (type.kind == tree::Kind::boolean) return number == 0 ? "false" : "true";
  if (type.kind == tree::Kind::real) return text("{:.9g}", number);
  const auto whole = static_cast<int64_t>(number);
  return whole > UINT16_MAX && type.kind == tree::Kind::uint ? text("{:#x}", whole)
                                                             : text("{}", whole);
}

std::string text_of(const tree::Type& type, const Cell& given) {
  const Cell cell = settled(given);
  if (!cell.is_known) return "anything";
  if (type.kind != tree::Kind::real) return number_text(type, number_of(type, cell.bits));
  if (cell.is_exact()) return number_text(type, cell.value);
  return text("{} to {}", number_text(type, cell.low), number_text(type, cell.high));
}

std::string listed(const std::vector<std::string>& lanes) {
  return lanes.size() == 1 ? lanes[0] : text("({})", joined(lanes));
}

std::string text_of(const tree::Type& type, const std::vector<Cell>& cells) {
  constexpr size_t kMostScalars = 16;
  if (type.is_image()) return text("{} {}", name_of(type.kind), cells[0].bits);
  if (cells.empty() || cells.size() > kMostScalars) return spelling_of(type);
  std::vector<std::string> lanes;
  for (const tree::Type& scalar : scalars_of(type))
    lanes.push_back(text_of(scalar, cells[lanes.size()]));
  return listed(lanes);
}

std::string kind_of(const tree::Node& operand) {
  const bool is_fixed = operand.op == tree::Op::constant || operand.op == tree::Op::specialized;
  return is_fixed ? text("{} ", name_of(operand.op)) : "";
}

bool holds(const tree::Type& type, const Cell& given, uint32_t word) {
  const Cell cell = settled(given);
  if (!cell.is_known || type.kind != tree::Kind::real) return !cell.is_known || cell.bits == word;
  const double number = number_of(type, word);
  return std::isnan(cell.value) ? std::isnan(number) : number >= cell.low && number <= cell.high;
}

// One invocation of one program.
class Suspect {
 public:
  Suspect(const Account& account, const Account::Run& run)
      : run_(run),
        tree_(*run.program->meaning().tree),
        steps_(std::span(account.steps).subspan(run.first_step, run.end_step - run.first_step)) {}

  // Its nodes in the order in which they write an entry.
  std::vector<const TraceStep*> traced_steps() const {
    std::vector<const TraceStep*> all;
    for (const TraceStep& step : steps_) {
      if (step.block || has_traced_value(tree_[step.node])) all.push_back(&step);
    }
    return all;
  }

  std::optional<WrongOperation> first_wrong_in(std::span<const Codes> entries) const {
    const std::vector<const TraceStep*> all = traced_steps();
    for (size_t i = 0; i < all.size(); ++i) {
      const TraceStep& step = *all[i];
      const tree::Type& type = tree_[step.node].type;
      // A device that demotes or kills too early writes no more.
      if (entries[i] == kUnwritten) return {};
      if (step.block && entries[i] != marker_of(step)) return gone_astray(step, entries[i]);
      std::vector<std::string> lanes;
      bool is_right = true;
      for (size_t lane = 0; lane < step.result.size(); ++lane) {
        is_right &= holds(type, step.result[lane], entries[i][lane]);
        lanes.push_back(number_text(type, number_of(type, entries[i][lane])));
      }
      if (is_right) continue;
      if (is_marker(entries[i])) return gone_astray(step, entries[i]);
      WrongOperation wrong = describe(step);
      wrong.actual = listed(lanes);
      wrong.is_traced = true;
      return wrong;
    }
    return {};
  }

  WrongOperation describe(const TraceStep& step) const {
    const tree::Node& node = tree_[step.node];
    WrongOperation wrong = place_of(&step);
    wrong.name = name_of(node.op);
    if (node.op == tree::Op::load)
      wrong.name += text(" from {}", name_of(tree_[node.inputs[0]].storage));
    wrong.type = (node.marks & tree::kRelaxed ? "mediump " : "") + spelling_of(node.type);
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const tree::Node& input = tree_[node.inputs[i]];
      if (input.op == tree::Op::function) continue;
      wrong.operands.push_back(kind_of(input) + text_of(input.type, step.operands[i]));
    }
    wrong.expected = text_of(node.type, step.result);
    return wrong;
  }

  // With the last remark up to a step, or of all.
  WrongOperation place_of(const TraceStep* end = nullptr) const {
    WrongOperation wrong{std::string(name_of(run_.program->interface().stage))};
    for (const TraceStep& step : steps_) {
      if (&step == end) break;
      if (tree_[step.node].op == tree::Op::remark) wrong.topic = tree_[step.node].words;
    }
    return wrong;
  }

  bool has_topic() const { return !place_of().topic.empty(); }

  static constexpr Codes kUnwritten{0x0badf00d, 0x0badf00d, 0x0badf00d, 0x0badf00d};

 private:
  static Codes marker_of(const TraceStep& step) { return tree::marker_of(step.node, *step.block); }
  static bool is_marker(const Codes& entry) { return entry == tree::marker_of(entry[1], entry[2]); }

  std::string way_of(const Codes& marker) const {
    if (!is_marker(marker) || marker[1] >= tree_.nodes.size()) return "another way";
    const tree::Op op = tree_[marker[1]].op;
    if (marker[2] == tree::kNoBlock) return text("the end of a {}", name_of(op));
    if (op == tree::Op::choice) return text("case {} of a choice", marker[2] + 1);
    if (op == tree::Op::branch) return marker[2] == 0 ? "the true arm" : "the false arm";
    return marker[2] == 0 ? "a loop's body" : "a loop's continuation";
  }

  WrongOperation gone_astray(const TraceStep& step, const Codes& entry) const {
    WrongOperation wrong = describe(step);
    wrong.type = "a";
    wrong.expected = step.block ? way_of(marker_of(step)) : "its value";
    wrong.actual = way_of(entry);
    wrong.is_traced = true;
    return wrong;
  }

  const Account::Run& run_;
  const tree::Tree& tree_;
  std::span<const TraceStep> steps_;
};

class Inquiry {
 public:
  Inquiry(const FailedPart& failed, const Mismatch& mismatch)
      : failed_(failed), request_{failed.plan} {
    const Image& image = *failed.actual[mismatch.image];
    const size_t texel = image.index(static_cast<int>(mismatch.x), static_cast<int>(mismatch.y),
                                     static_cast<int>(mismatch.sample.value_or(0)));
    if (const auto* steps = std::get_if<Part::Steps>(&failed.part.work)) {
      request_ = {failed.plan, steps->first, steps->end, failed.before};
      account_ = account_of(request_, texel, mismatch.image, mismatch.channel);
    } else if (std::holds_alternative<const Dispatch*>(failed.part.work)) {
      const auto& dispatch =
          std::get<Dispatch>(request_.plan.operations[failed.part.last_operation]);
      if (!dispatch.program.meaning().tree) return;
      account_ = reference::account_of({{request_.plan, dispatch}, dispatch},
                                       sources_of(failed.plan, failed.part, failed.before), texel,
                                       mismatch.channel);
    }
  }

  bool has_suspects() const { return !account_.runs.empty(); }

  std::optional<WrongOperation> traced_on(Bench& bench, const Recording& recording) const {
    for (const Account::Run& run : account_.runs) {
      try {
        auto wrong = trace(run, bench, recording);
        // What a vertex program tests says more than that its result arrived wrong.
        const bool arrives_wrong =
            wrong && &run != account_.runs.data() && wrong->name == "load from input";
        if (wrong) return arrives_wrong && is_about_vertices() ? std::nullopt : wrong;
      } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): that stage cannot store.
      }
    }
    return {};
  }

  // Where writing values down makes them right, or cannot be done.
  WrongOperation tested(const std::string& stored) const {
    for (const Account::Run& run : account_.runs) {
      const size_t subject = account_.value.subject;
      if (subject <= run.first_step || subject > run.end_step) continue;
      WrongOperation wrong = Suspect(account_, run).describe(account_.steps[subject - 1]);
      wrong.actual = stored;
      return wrong;
    }
    const Suspect first(account_, account_.runs.front());
    return (first.has_topic() ? first : Suspect(account_, account_.runs.back())).place_of();
  }

 private:
  bool is_about_vertices() const {
    const Account::Run& first = account_.runs.front();
    return Suspect(account_, first).has_topic() ||
           (account_.value.subject > 0 && account_.value.subject <= first.end_step);
  }

  std::optional<WrongOperation> trace(const Account::Run& run, Bench& bench,
                                      const Recording& recording) const {
    const Suspect suspect(account_, run);
    const Invocation& original = *account_.invocation;
    Plan plan = truncated(with_everything_stored(request_.plan), failed_.part.last_operation,
                          failed_.part.end_step);
    const std::vector<const Invocation*> originals = request_.plan.invocations();
    auto& own = const_cast<Invocation&>(
        *plan.invocations().at(std::ranges::find(originals, &original) - originals.begin()));
    // A longer buffer would change its result.
    if (run.program->meaning().tree->has(tree::Op::array_length)) return {};

    std::vector<Codes> entries =
        own.buffer == kUnused ? std::vector<Codes>(1) : *plan.buffers[own.buffer].entries;
    tree::Tracing tracing{.first_entry = static_cast<uint32_t>(entries.size()),
                          .invocation = run.invocation};
    for (const TraceStep* step : suspect.traced_steps()) {
      tracing.nodes.insert(step->node);
      ++tracing.most_entries;
    }
    entries.resize(entries.size() + tracing.most_entries + 1, Suspect::kUnwritten);
    own.buffer = static_cast<int>(plan.buffers.size());
    plan.buffers.push_back({"trace", std::move(entries)});
    (run.program == &original.program ? own.program : static_cast<Draw&>(own).vertex_program) =
        traced(*run.program, tracing);

    const Image written = bench.render(plan, failed_.outlook.path, recording).planes.back();
    std::vector<Codes> seen;
    for (size_t i = tracing.first_entry; i < written.texel_count(); ++i)
      seen.push_back(written.codes(i));
    return seen.empty() ? std::nullopt : suspect.first_wrong_in(seen);
  }

  const FailedPart& failed_;
  reference::Request request_;
  Account account_;
};

}  // namespace

Finding with_wrong_operation(Finding finding, const FailedPart& failed, Bench& bench,
                             const Recording& recording) {
  const auto* mismatch = std::get_if<Mismatch>(&finding.seen);
  if (!mismatch || !has_generated_programs(failed.plan)) return finding;
  const Inquiry inquiry(failed, *mismatch);
  if (!inquiry.has_suspects()) return finding;
  // A part of a multiview pass is no plan of the device's.
  if (!failed.part.of_one_view) finding.operation = inquiry.traced_on(bench, recording);
  if (!finding.operation) finding.operation = inquiry.tested(mismatch->actual);
  const std::string& name = finding.operation->name;
  const bool names_operation = !name.empty() && name != name_of(tree::Op::read_attachment) &&
                               name != name_of(tree::Op::read_sample);
  if (finding.cause.basis == Basis::spec &&
      (names_operation || finding.cause.rule_id == id_of(Rule::output)))
    finding.cite(Basis::spec, Rule::shader);
  return finding;
}

}  // namespace tileproof
