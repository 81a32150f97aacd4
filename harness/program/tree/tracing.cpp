#include "program/tree/tracing.h"

#include "program/tree/builder.h"

namespace tileproof::tree {
namespace {

class Tracer {
 public:
  Tracer(const Program& program, const Tracing& tracing)
      : from_(*program.meaning().tree),
        tracing_(tracing),
        b_(program.interface(), from_.manner),
        copies_(from_.nodes.size()) {
    Tree& to = b_.tree();
    to.group_size = from_.group_size;
    to.specializes_group_size = from_.specializes_group_size;
    to.tests_early = from_.tests_early;
  }

  Program run() {
    // The first member keeps it from being the program's own block.
    entries_ = b_.block(Storage::buffer, {array_of(uint(4), 1), array_of(uint(4))});
    next_ = b_.variable(uint(), Storage::own);
    for (const Id id : std::span(from_.globals).first(from_.globals.size() - 1)) {
      Node copy = copy_of(id);
      copies_[id] =
          copy.op == Op::function || (copy.op == Op::variable && copy.storage <= Storage::workgroup)
              ? b_.add_global(std::move(copy)).id()
              : b_.global_once(copy).id();
    }
    next_.set(select(is_chosen(), b_.constant(uint(), 0), tracing_.most_entries));
    copy_nodes(from_.main());
    Interface interface = b_.interface();
    interface.buffer = BufferUse::written;
    return program_of(b_.finish_tree(), interface);
  }

 private:
  Value is_chosen() {
    Value own;
    switch (b_.interface().stage) {
      case ShaderStage::compute: own = b_.built_in(BuiltIn::GlobalInvocationId); break;
      case ShaderStage::vertex:
        own = join({b_.position().bits_as(Kind::uint), b_.material()});
        break;
      case ShaderStage::fragment: own = b_.pixel();
    }
    if (own.type().rows < tracing_.invocation.size())
      own = join({own, b_.built_in(BuiltIn::SampleId).to(Kind::uint)});
    return op(Op::All, {own == b_.constant_words(own.type(), tracing_.invocation)});
  }

  void write_down(Value entry) {
    entries_[1][min(next_, tracing_.most_entries) + (tracing_.first_entry - 1)].set(entry);
    next_.set(next_ + 1);
  }

  void write_marker(Id id, uint32_t block) {
    const std::array<uint32_t, 4> words = marker_of(id, block);
    write_down(b_.constant_words(uint(4), {words.begin(), words.end()}));
  }

  void write_value(Value value) {
    const Type type = value.type();
    if (type.kind != Kind::boolean) value = value.bits_as(Kind::uint);
    Values lanes{value.to(Kind::uint)};
    lanes.resize(5 - type.rows);
    write_down(join(lanes));
  }

  Node copy_of(Id id) {
    Node copy = from_[id];
    for (uint32_t i = 0; i < copy.blocks.size(); ++i) {
      copy.blocks[i] = b_.collect([&] {
        if (copy.op != Op::function && tracing_.nodes.contains(id)) write_marker(id, i);
        copy_nodes(from_[id].blocks[i]);
      });
    }
    for (Id& input : copy.inputs) input = copies_[input];
    return copy;
  }

  void copy_nodes(const Block& block) {
    for (const Id id : block) {
      const Value copy = b_.add(copy_of(id));
      copies_[id] = copy.id();
      if (!tracing_.nodes.contains(id)) continue;
      if (has_traced_value(from_[id])) write_value(copy);
      if (!from_[id].blocks.empty()) write_marker(id, kNoBlock);
    }
  }

  const Tree& from_;
  const Tracing& tracing_;
  Builder b_;
  std::vector<Id> copies_;
  Value entries_;
  Value next_;
};

}  // namespace

bool has_traced_value(const Node& node) {
  // What an atomic gives may depend on the order of the invocations.
  return node.type.is_basic() && !node.type.is_matrix() && !node.is_pointer() &&
         node.op != Op::parameter && !is_atomic(node.op);
}

std::array<uint32_t, 4> marker_of(Id node, uint32_t block) {
  constexpr uint32_t kUnlikelyValue = 0x7e57ab1e;
  return {kUnlikelyValue, node, block, ~node};
}

Program traced(const Program& program, const Tracing& tracing) {
  return Tracer(program, tracing).run();
}

}  // namespace tileproof::tree
