#include "program/tree/tree.h"

#include <algorithm>
#include <map>

#include "base/bytes.h"

namespace tileproof::tree {
namespace {

void describe(const Type& type, std::vector<uint32_t>& words) {
  words.insert(words.end(), {static_cast<uint32_t>(type.kind), type.rows, type.columns, type.bits,
                             type.length, static_cast<uint32_t>(type.members.size())});
  for (const Type& member : type.members) describe(member, words);
}

void describe(const std::vector<uint32_t>& list, std::vector<uint32_t>& words) {
  words.push_back(static_cast<uint32_t>(list.size()));
  words.insert(words.end(), list.begin(), list.end());
}

// All but its inputs. An operation goes by its name, as the list of them may grow.
uint64_t own_digest(const Node& node, uint64_t seed) {
  thread_local std::vector<uint32_t> words;
  words = {static_cast<uint32_t>(node.storage), node.marks};
  describe(node.type, words);
  describe(node.literals, words);
  for (const Block& block : node.blocks) describe(block, words);
  return digest(bytes_of(words), digest(bytes_of(name_of(node.op)), seed));
}

uint64_t digest_of_expression(const Tree& tree, Id id, std::map<Id, uint64_t>& known) {
  if (const auto found = known.find(id); found != known.end()) return found->second;
  const Node& node = tree[id];
  const bool is_given = node.storage == Storage::input || node.storage >= Storage::uniform;
  if ((node.is_pointer() && !is_given) || node.op == Op::call || node.op == Op::specialized)
    return 0;
  uint64_t all = own_digest(node, 0);
  for (const Id input : node.inputs) {
    const uint64_t part = digest_of_expression(tree, input, known);
    if (part == 0) return 0;
    all = digest(bytes_of(std::array{part}), all);
  }
  return known[id] = all;
}

}  // namespace

std::span<const std::string_view> names_of(Op /*unused*/) {
#define TILEPROOF_OP(name, ...) #name,
  static constexpr std::string_view kNames[]{TILEPROOF_OPS(TILEPROOF_OP)};
#undef TILEPROOF_OP
  return kNames;
}

const Signature& signature_of(Op op) {
  constexpr int kAny = Signature::kAny;
#define TILEPROOF_OP(name, count, takes, gives) \
  {count, Signature::Takes::takes, Signature::Gives::gives},
  static constexpr Signature kSignatures[]{TILEPROOF_OPS(TILEPROOF_OP)};
#undef TILEPROOF_OP
  return kSignatures[static_cast<size_t>(op)];
}

Type type_of(BuiltIn which) {
  switch (which) {
    case BuiltIn::Position:
    case BuiltIn::FragCoord: return real(4);
    case BuiltIn::PointCoord:
    case BuiltIn::SamplePosition: return real(2);
    case BuiltIn::FrontFacing:
    case BuiltIn::HelperInvocation: return boolean();
    case BuiltIn::SampleId: return sint();
    case BuiltIn::SampleMask: return array_of(sint(), 1);
    case BuiltIn::FragDepth: return real();
    case BuiltIn::LocalInvocationIndex: return uint();
    case BuiltIn::NumWorkgroups:
    case BuiltIn::WorkgroupId:
    case BuiltIn::LocalInvocationId:
    case BuiltIn::GlobalInvocationId: break;
  }
  return uint(3);
}

bool Tree::has(Op op) const { return std::ranges::find(nodes, op, &Node::op) != nodes.end(); }

const Node* Tree::find(BuiltIn which, Storage storage) const {
  for (const Id id : globals) {
    if (nodes[id].is(which) && nodes[id].storage == storage) return &nodes[id];
  }
  return nullptr;
}

bool Tree::is_per_sample() const {
  return std::ranges::any_of(globals, [&](Id id) {
    const Node& node = nodes[id];
    return (node.marks & kPerSample) || node.is(BuiltIn::SampleId) ||
           node.is(BuiltIn::SamplePosition);
  });
}

Id Tree::root_of(Id pointer) const {
  while (nodes[pointer].op == Op::chain) pointer = nodes[pointer].inputs[0];
  return pointer;
}

uint64_t digest_of(const Tree& tree) {
  const auto [shape, version, control, bits] = tree.manner;
  const std::array head{static_cast<int>(shape),          version,
                        static_cast<int>(control),        bits,
                        int{tree.specializes_group_size}, int{tree.tests_early}};
  uint64_t all = digest(bytes_of(head), digest(bytes_of(tree.group_size)));
  all = digest(bytes_of(tree.globals), all);
  for (const Node& node : tree.nodes)
    all = digest(bytes_of(node.words), digest(bytes_of(node.inputs), own_digest(node, all)));
  return all;
}

uint64_t digest_of_position(const Tree& tree) {
  const auto sets_position = [&](const Node& node) {
    return node.op == Op::store && tree[tree.root_of(node.inputs[0])].is(BuiltIn::Position);
  };
  if (std::ranges::count_if(tree.nodes, sets_position) != 1) return 0;
  std::map<Id, uint64_t> known;
  for (const Id id : tree.main()) {
    if (sets_position(tree[id])) return digest_of_expression(tree, tree[id].inputs[1], known);
    if (tree[id].op == Op::give || !tree[id].blocks.empty()) break;
  }
  return 0;
}

}  // namespace tileproof::tree
