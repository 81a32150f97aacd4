#include "explain/trees.h"

#include <algorithm>

#include "program/tree/builder.h"
#include "program/tree/inlining.h"

namespace tileproof::explain {
namespace {

using tree::Id;
using tree::Node;
using tree::Op;
using tree::Storage;
using tree::Tree;
using tree::Type;

void widen_type(Type& type) {
  type.bits = 32;
  std::ranges::for_each(type.members, widen_type);
}

bool lacks_slot(const std::vector<Scalar>& slots, size_t index) {
  return index >= slots.size() || slots[index] == Scalar::unused;
}

bool is_lost(const Node& image, const Interface& before, const Interface& after) {
  if (image.op != Op::image) return false;
  const size_t index = image.literals[0];
  if (image.type.kind == tree::Kind::texture) return lacks_slot(after.textures, index);
  return index == before.inputs.size() ? !after.reads_depth : lacks_slot(after.inputs, index);
}

bool keep_their_types(const std::vector<Scalar>& before, const std::vector<Scalar>& after) {
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (after[i] != Scalar::unused && after[i] != before[i]) return false;
  }
  return true;
}

// Whether it is there in any program, whatever that computes.
bool is_plumbing(const Tree& tree, Id id, Id owner) {
  const Node& node = tree[id];
  const Op op = node.op;
  if (op == Op::give) return tree[owner].op == Op::function;
  if (op == Op::leave) return tree[owner].op == Op::choice;
  if (op == Op::CompositeConstruct) return node.type.is_basic() && !node.type.is_matrix();
  return is_among(op, Op::VectorShuffle, Op::CopyObject) || op == Op::Bitcast ||
         op == Op::constant || is_among(op, Op::variable, Op::parameter) ||
         is_among(op, Op::chain, Op::store) || op == Op::read_attachment || op == Op::remark;
}

// It follows from the pixel, the vertex or the invocation alone, and only says where to look.
std::vector<bool> addresses_in(const Tree& tree) {
  std::vector<bool> found(tree.nodes.size());
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    const Node& node = tree[id];
    const bool is_source =
        node.op == Op::constant || node.op == Op::built_in || node.storage == Storage::input;
    found[id] = is_source || (!node.inputs.empty() && !node.is_pointer() && node.blocks.empty() &&
                              std::ranges::all_of(node.inputs, [&](Id in) { return found[in]; }));
  }
  for (Id id = static_cast<Id>(tree.nodes.size()); id-- > 0;) {
    const Node& node = tree[id];
    if (found[id] || (node.op == Op::chain && tree[tree.root_of(id)].is_block())) continue;
    for (size_t i = node.op == Op::write_image; i < node.inputs.size(); ++i)
      found[node.inputs[i]] = false;
  }
  return found;
}

}  // namespace

Program with_tree_edited(const Program& program, const TreeEdit& edit) {
  TreeEditor editor(*program.meaning().tree);
  edit(editor);
  Tree edited = editor.finish();
  Interface interface = program.interface();
  const auto has = [&](Storage storage) {
    return std::ranges::count(edited.nodes, storage, &Node::storage) > 0;
  };
  interface.uniforms = has(Storage::uniform);
  if (interface.buffer == BufferUse::read && !interface.uniforms && !has(Storage::buffer))
    interface.buffer = BufferUse::none;
  std::erase_if(interface.specialization, [&](const Specialization& each) {
    return std::ranges::none_of(edited.nodes, [&](const Node& node) {
      return node.op == Op::specialized && node.literals[0] == each.id;
    });
  });
  return program_of(std::move(edited), std::move(interface));
}

Program retargeted(const Program& program, const Interface& wanted) {
  const Interface& before = program.interface();
  if (!keep_their_types(before.outputs, wanted.outputs) ||
      !keep_their_types(before.inputs, wanted.inputs) ||
      !keep_their_types(before.textures, wanted.textures) ||
      (!wanted.textures.empty() && std::tie(wanted.sampling, wanted.multisampled) !=
                                       std::tie(before.sampling, before.multisampled))) {
    throw tree::InvalidTree("its images are of other types");
  }
  Interface after = before;
  std::tie(after.outputs, after.inputs, after.reads_depth, after.textures, after.multisampled) =
      std::tie(wanted.outputs, wanted.inputs, wanted.reads_depth, wanted.textures,
               wanted.multisampled);
  const auto is_gone = [&](const Node& node) { return is_lost(node, before, after); };
  const Tree& own = *program.meaning().tree;
  TreeEditor editor(std::ranges::any_of(own.nodes, is_gone) ? inlined(own) : own);
  const auto count = static_cast<Id>(editor.tree.nodes.size());
  for (Id id = 0; id < count; ++id) {
    Node& node = editor.tree.nodes[id];
    if (node.op == Op::read_sample && !after.multisampled) {
      node.op = Op::read_attachment;
      node.inputs.resize(1);
    }
    if (node.inputs.empty() || !is_gone(editor.tree[node.inputs[0]])) continue;
    node.type.rows == 4 ? editor.make_positional(id) : editor.make_constant(id, 1);
  }
  for (Node& node : editor.tree.nodes) {
    if (node.type.kind != tree::Kind::attachment || node.op != Op::image) continue;
    if (node.literals[0] == before.inputs.size()) node.literals[0] = after.inputs.size();
  }
  erase_stores_to(editor, [&](const Node& target) {
    return target.op == Op::variable && target.storage == Storage::output &&
           lacks_slot(after.outputs, target.literals[0]);
  });
  return program_of(editor.finish(), std::move(after));
}

void erase_all(TreeEditor& editor, std::initializer_list<Op> statements) {
  for (Id id = 0; id < editor.tree.nodes.size(); ++id) {
    if (std::ranges::count(statements, editor.tree[id].op)) editor.erase(id);
  }
}

void erase_stores_to(TreeEditor& editor, const std::function<bool(const Node&)>& is_target) {
  const Tree& own = editor.tree;
  for (Id id = 0; id < own.nodes.size(); ++id) {
    if (own[id].op == Op::store && is_target(own[own.root_of(own[id].inputs[0])])) editor.erase(id);
  }
}

void clear_marks(TreeEditor& editor, uint16_t marks) {
  for (Node& node : editor.tree.nodes) node.marks &= ~marks;
}

bool has_marks(const Tree& tree, uint16_t marks) {
  return std::ranges::any_of(tree.nodes, [=](const Node& node) { return node.marks & marks; });
}

bool has_short_types(const Tree& tree) {
  return std::ranges::any_of(tree.nodes, &Type::holds_shorts, &Node::type);
}

bool has_short_integers(const Tree& tree) {
  return std::ranges::any_of(tree.nodes, [](const Node& node) {
    return node.type.is_integer() && node.type.holds_shorts();
  });
}

void widen(TreeEditor& editor) {
  Tree& own = editor.tree;
  if (own.manner.controlled_bits == 16) own.manner = {own.manner.shape, own.manner.version};
  for (Node& node : own.nodes) {
    if (!node.type.holds_shorts()) continue;
    if (node.op == Op::specialized || node.is_block())
      throw tree::InvalidTree("the plan gives it numbers of 16 bits");
    if (node.op == Op::constant) {
      const std::vector<Type> scalars = scalars_of(node.type);
      for (size_t i = 0; i < scalars.size(); ++i)
        node.literals[i] =
            word_of(scalars[i].with_bits(32), number_of(scalars[i], node.literals[i]));
    }
    widen_type(node.type);
  }
  for (Id id = 0; id < own.nodes.size(); ++id) {
    if (!is_among(own[id].op, Op::UConvert, Op::FConvert)) continue;
    const Id input = own[id].inputs[0];
    own[input].type == own[id].type ? editor.forward(id, input)
                                    : void(own.nodes[id].op = Op::Bitcast);
  }
}

std::set<std::string> operations_in(const Tree& tree) {
  const std::vector<bool> is_address = addresses_in(tree);
  const std::vector<Id> owners = owners_in(tree);
  std::set<std::string> names;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    if (!is_address[id] && !is_plumbing(tree, id, owners[id])) names.emplace(name_of(tree[id].op));
  }
  return names;
}

}  // namespace tileproof::explain
