#include "base/archive.h"
#include "program/tree/tree.h"

namespace tileproof::tree {

static void transfer(Archive& archive, Type& type) {
  archive.object("type", type, [](Members<Type> members) {
    members.required("kind", &Type::kind);
    members.optional("rows", &Type::rows);
    members.optional("columns", &Type::columns);
    members.optional("bits", &Type::bits);
    members.optional("length", &Type::length, "Of an array; 0 runs to the end of its buffer.");
    members.optional("members", &Type::members, "Or an array's element, or an image's texel.");
  });
}

static void transfer(Archive& archive, Node& node) {
  archive.object("node", node, [](Members<Node> members) {
    members.required("op", &Node::op);
    members.optional("type", &Node::type, "Of what it points to, if it has a storage.");
    members.optional("inputs", &Node::inputs, "Nodes, by their place in the list.");
    members.optional("literals", &Node::literals);
    members.optional("storage", &Node::storage);
    members.optional("marks", &Node::marks, "Decorations and hints, a bit for each.");
    members.optional("blocks", &Node::blocks);
    members.optional("words", &Node::words, "Of a remark.");
  });
}

static void transfer(Archive& archive, Manner& manner) {
  archive.object("manner", manner, [](Members<Manner> members) {
    members.optional("shape", &Manner::shape);
    members.optional("version", &Manner::version, "SPIR-V's minor version.");
    members.optional("control", &Manner::control);
    members.optional("controlled_bits", &Manner::controlled_bits);
  });
}

void transfer(Archive& archive, Tree& tree) {
  archive.object("tree", tree, [](Members<Tree> members) {
    members.optional("manner", &Tree::manner);
    members.required("nodes", &Tree::nodes);
    members.required("globals", &Tree::globals, "The last is the entry point.");
    members.optional("group_size", &Tree::group_size);
    members.optional("specializes_group_size", &Tree::specializes_group_size);
    members.optional("tests_early", &Tree::tests_early);
  });
  if (!archive.is_reading()) return;
  try {
    check(tree);
  } catch (const InvalidTree& error) {
    archive.refuse(error.what());
  }
}

}  // namespace tileproof::tree
