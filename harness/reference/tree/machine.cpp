#include "reference/tree/machine.h"

#include "reference/strictness.h"

#include <algorithm>

namespace tileproof::reference {
namespace {

// Of loops and calls together, in one invocation.
constexpr int kMostRounds = 1 << 14;
// A loop that an edit has made longer than this would only waste time.
constexpr int kMostRoundsIfStrict = 1 << 10;

// A pointer is a cell with these three.
Cell address(size_t first, size_t end, bool is_shared) {
  return {.high = static_cast<double>(end),
          .bits = static_cast<uint32_t>(first),
          .is_known = is_shared};
}
size_t end_of(const Cell& pointer) { return static_cast<size_t>(pointer.high); }
bool is_shared(const Cell& pointer) { return pointer.is_known; }

}  // namespace

Machine::Machine(const tree::Tree& tree, const Interface& interface, SharedMemory& shared)
    : tree_(tree), shared_(shared), circumstances_{tree.manner} {
  size_t count = 0;
  for (const tree::Node& node : tree.nodes) {
    places_.push_back(static_cast<uint32_t>(count));
    const size_t size = node.type.size();
    sizes_.push_back(node.is_pointer() ? 1 : static_cast<uint32_t>(size));
    const bool has_own_cells =
        (node.op == tree::Op::variable && !node.is_block()) || node.op == tree::Op::built_in;
    const bool stores_half = node.op == tree::Op::Modf || node.op == tree::Op::Frexp;
    count += sizes_.back() + (has_own_cells || stores_half ? size : 0);
  }
  cells_.resize(count + 1);
  for (const tree::Id id : tree.globals) set_up_global(id, interface);
}

void Machine::set_up_global(tree::Id id, const Interface& interface) {
  const tree::Node& node = tree_[id];
  const std::span<Cell> own = cells_of(id);
  if (node.op == tree::Op::constant) {
    const std::vector<tree::Type> types =
        node.type.is_basic() ? std::vector{node.type} : scalars_of(node.type);
    for (size_t i = 0; i < own.size(); ++i)
      own[i] = cell_of(types[i % types.size()], node.literals[i], tree_.manner);
  } else if (node.op == tree::Op::specialized) {
    const auto given =
        std::ranges::find(interface.specialization, node.literals[0], &Specialization::id);
    own[0] =
        cell_of(node.type, given == interface.specialization.end() ? node.literals[1] : given->word,
                tree_.manner);
  } else if (node.op == tree::Op::image) {
    own[0] = Cell::of_bits(node.literals[0]);
  } else if (node.is_block() || node.storage == tree::Storage::workgroup) {
    const SharedMemory::Extent& extent = shared_.extent_of(id);
    own[0] = address(extent.first, extent.first + extent.count, true);
  } else if (node.is_pointer()) {
    own_globals_.push_back(id);
  } else if (node.op != tree::Op::function) {
    run_operation(id);
  }
}

std::span<Cell> Machine::pointee_of(tree::Id pointer) {
  const Cell& own = cells_[places_[pointer]];
  return {(is_shared(own) ? shared_.cells : cells_).data() + own.bits, tree_[pointer].type.size()};
}

void Machine::reset(tree::Id variable) {
  const tree::Node& node = tree_[variable];
  const size_t first = places_[variable] + 1;
  cells_[first - 1] = address(first, first + node.type.size(), false);
  const std::span<Cell> own = pointee_of(variable);
  std::ranges::fill(own, Cell{});
  if (node.storage == tree::Storage::input) surroundings_->give_input(node, own);
  if (!node.inputs.empty()) std::ranges::copy(cells_of(node.inputs[0]), own.begin());
  if (node.marks & tree::kRelaxed) narrow(node.type, circumstances_, own);
}

void Machine::start(Surroundings& surroundings, std::vector<TraceStep>* trace) {
  surroundings_ = &surroundings;
  circumstances_.choices = surroundings.choices;
  circumstances_.is_lenient = surroundings.is_lenient;
  trace_ = trace;
  next_ = 0;
  rounds_left_ = Strictness::is_on() ? kMostRoundsIfStrict : kMostRounds;
  is_demoted_ = has_misbehaved_ = false;
  for (const tree::Id id : own_globals_) reset(id);
}

Machine::Flow Machine::run() {
  const tree::Block& block = tree_.main();
  Flow flow = Flow::onward;
  while (flow == Flow::onward && next_ < block.size()) flow = run_node(block[next_++]);
  if (has_misbehaved_) flow = Flow::stuck;
  if (flow == Flow::stuck && (!surroundings_->may_be_helper || rounds_left_ <= 0))
    Strictness::note_undefined_behaviour();
  return flow == Flow::onward ? Flow::gave : flow;
}

Machine::Flow Machine::run_block(const tree::Block& block) {
  for (const tree::Id id : block) {
    if (const Flow flow = run_node(id); flow != Flow::onward) return flow;
  }
  return Flow::onward;
}

Machine::Flow Machine::enter(tree::Id id, uint32_t block) {
  const tree::Node& node = tree_[id];
  if (trace_) {
    TraceStep& step = trace_->emplace_back(TraceStep{id, block});
    if (node.op != tree::Op::loop) step.operands = {{cells_of(node.inputs[0])[0]}};
  }
  return block == tree::kNoBlock ? Flow::onward : run_block(node.blocks[block]);
}

Machine::Flow Machine::run_loop(tree::Id id) {
  const tree::Node& node = tree_[id];
  while (--rounds_left_ > 0) {
    const Flow flow = enter(id, 0);
    if (flow == Flow::left) return Flow::onward;
    if (flow != Flow::onward && flow != Flow::went_on) return flow;
    if (enter(id, 1) != Flow::onward) break;
    if (node.inputs.empty()) continue;
    const Cell& repeats = cells_of(node.inputs[0])[0];
    if (!repeats.is_known) break;
    if (!repeats.bits) return Flow::onward;
  }
  return Flow::stuck;
}

Machine::Flow Machine::run_choice(tree::Id id) {
  const tree::Node& node = tree_[id];
  const uint32_t selector = cells_of(node.inputs[0])[0].bits;
  uint32_t block = node.literals[0];
  for (size_t i = 1; i < node.literals.size(); i += 2) {
    if (node.literals[i] == selector) block = node.literals[i + 1];
  }
  Flow flow = Flow::onward;
  for (; flow == Flow::onward && block < node.blocks.size(); ++block) flow = enter(id, block);
  return flow == Flow::left ? Flow::onward : flow;
}

Machine::Flow Machine::run_control(tree::Id id) {
  const tree::Node& node = tree_[id];
  if (node.op != tree::Op::loop && !cells_of(node.inputs[0])[0].is_known) return Flow::stuck;
  const Flow flow = node.op == tree::Op::loop     ? run_loop(id)
                    : node.op == tree::Op::choice ? run_choice(id)
                                                  : enter(id, !cells_of(node.inputs[0])[0].bits);
  return flow == Flow::onward ? enter(id, tree::kNoBlock) : flow;
}

Machine::Flow Machine::run_call(tree::Id id) {
  const tree::Node& node = tree_[id];
  const tree::Node& callee = tree_[node.inputs[0]];
  if (--rounds_left_ <= 0) return Flow::stuck;
  for (size_t i = 0; i < callee.inputs.size(); ++i) {
    const tree::Node& parameter = tree_[callee.inputs[i]];
    const std::span<Cell> own = cells_of(callee.inputs[i]);
    std::ranges::copy(cells_of(node.inputs[i + 1]), own.begin());
    if ((parameter.marks & tree::kRelaxed) && !parameter.is_pointer())
      narrow(parameter.type, circumstances_, own);
  }
  const Flow flow = run_block(callee.blocks[0]);
  if (flow == Flow::onward && node.type.kind == tree::Kind::nothing) return flow;
  if (flow != Flow::gave) return flow == Flow::killed ? flow : Flow::stuck;
  std::ranges::copy(given_, cells_of(id).begin());
  if (node.marks & tree::kRelaxed) narrow(node.type, circumstances_, cells_of(id));
  note_value(id);
  return Flow::onward;
}

bool Machine::follow_chain(tree::Id id) {
  const tree::Node& node = tree_[id];
  const tree::Type& whole = tree_[node.inputs[0]].type;
  const Cell& base = cells_of(node.inputs[0])[0];
  const Cell& index = cells_of(node.inputs[1])[0];
  const bool is_endless = whole.kind == tree::Kind::array && whole.length == 0;
  if (!index.is_known || (!is_endless && index.bits >= whole.part_count())) return false;
  const size_t first = base.bits + whole.scalars_before(index.bits);
  cells_of(id)[0] = address(first, end_of(base), is_shared(base));
  return !is_endless || first + node.type.size() <= end_of(base);
}

void Machine::store(tree::Id pointer, Cells value) {
  const std::span<Cell> target = pointee_of(pointer);
  std::ranges::copy(value, target.begin());
  const Cell& own = cells_of(pointer)[0];
  if (is_shared(own) && !shared_.writers.empty())
    std::fill_n(shared_.writers.begin() + own.bits, target.size(), surroundings_->number + 1);
  if (tree_[tree_.root_of(pointer)].marks & tree::kRelaxed)
    narrow(tree_[pointer].type, circumstances_, target);
}

void Machine::run_operation(tree::Id id) {
  using tree::Op;
  const tree::Node& node = tree_[id];
  operands_.clear();
  for (const tree::Id input : node.inputs) operands_.emplace_back(cells_of(input));
  const bool stores_half = node.op == Op::Modf || node.op == Op::Frexp;
  const Computation work{tree_,
                         node,
                         circumstances_,
                         operands_,
                         {&cells_[places_[id]], size_t{sizes_[id]} << stores_half}};
  Cell within;
  if (is_interpolation(node.op)) {
    within = Cell::of_bits(operands_[0][0].bits - places_[tree_.root_of(node.inputs[0])] - 1);
    operands_[0] = {&within, 1};
  }
  if (is_derivative(node.op) || node.op >= Op::InterpolateAtCentroid) {
    std::ranges::fill(work.result, Cell{});
    surroundings_->compute_outside(work);
    if (node.marks & tree::kRelaxed) narrow(node.type, circumstances_, work.result);
  } else {
    compute(work);
  }
  if (is_among(node.op, Op::UDiv, Op::SMod))
    has_misbehaved_ |= !std::ranges::all_of(work.result, &Cell::is_known);
  if (stores_half) store(node.inputs[1], work.result.subspan(sizes_[id]));
}

void Machine::note_value(tree::Id id) {
  if (!trace_) return;
  const tree::Node& node = tree_[id];
  TraceStep& step = trace_->emplace_back(TraceStep{id});
  uint32_t subject = 0;
  for (const tree::Id input : node.inputs) {
    const Cells cells = tree_[input].is_pointer() || tree_[input].op == tree::Op::function
                            ? Cells{}
                            : cells_of(input);
    step.operands.emplace_back(cells.begin(), cells.end());
    for (const Cell& cell : cells) subject = std::max(subject, cell.subject);
  }
  const bool is_subject = node.marks & tree::kSubject;
  const bool keeps_subjects =
      is_mover(node.op) || node.op == tree::Op::load || node.op == tree::Op::call;
  for (Cell& cell : cells_of(id)) {
    if (is_subject || !keeps_subjects)
      cell.subject = is_subject ? static_cast<uint32_t>(trace_->size()) : subject;
    step.result.push_back(cell);
  }
}

Machine::Flow Machine::run_node(tree::Id id) {
  using tree::Op;
  const tree::Node& node = tree_[id];
  const std::span<Cell> own = cells_of(id);
  switch (node.op) {
    case Op::branch:
    case Op::loop:
    case Op::choice: return run_control(id);
    case Op::call: return run_call(id);
    case Op::leave: return Flow::left;
    case Op::go_on: return Flow::went_on;
    case Op::give:
      given_ = node.inputs.empty() ? Cells{} : cells_of(node.inputs[0]);
      return Flow::gave;
    case Op::kill:
    case Op::terminate: return Flow::killed;
    case Op::barrier: return Flow::at_barrier;
    case Op::chain: return follow_chain(id) ? Flow::onward : Flow::stuck;
    case Op::demote: is_demoted_ = true; return Flow::onward;
    case Op::variable: reset(id); return Flow::onward;
    case Op::store: store(node.inputs[0], cells_of(node.inputs[1])); return Flow::onward;
    case Op::parameter: return Flow::onward;
    case Op::remark: break;
    case Op::load:
      std::ranges::copy(pointee_of(node.inputs[0]), own.begin());
      if (node.marks & tree::kRelaxed) narrow(node.type, circumstances_, own);
      break;
    case Op::array_length: {
      const tree::Type& block = tree_[node.inputs[0]].type;
      const Cell& base = cells_of(node.inputs[0])[0];
      own[0] = Cell::of_bits((end_of(base) - base.bits - block.size()) /
                             block.members.back().part(0).size());
      break;
    }
    case Op::IsHelperInvocationEXT:
      own[0] = is_demoted_ || !surroundings_->may_be_helper ? Cell::of_bits(is_demoted_) : Cell{};
      break;
    default:
      if (!is_atomic(node.op)) {
        run_operation(id);
        break;
      }
      own[0] = pointee_of(node.inputs[0])[0];
      const Cell& value = cells_of(node.inputs[1])[0];
      Cell stored = Cell::of_bits(atomic_result(node.op, own[0].bits, value.bits));
      stored.is_known = value.is_known && (own[0].is_known || node.op == Op::AtomicExchange);
      store(node.inputs[0], {&stored, 1});
  }
  note_value(id);
  return Flow::onward;
}

}  // namespace tileproof::reference
