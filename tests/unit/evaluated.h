// What the reference makes of a small program, with no frame around it.
#pragma once

#include "program/tree/builder.h"
#include "reference/tree/machine.h"

namespace tileproof {

struct Evaluated {
  reference::Machine::Flow flow;
  std::vector<reference::Cell> lanes;  // Of its last output, settled.
};

inline Evaluated evaluated(const tree::Tree& tree, const Interface& interface = {}) {
  struct Nowhere : reference::Surroundings {
    void give_input(const tree::Node& /*variable*/, std::span<reference::Cell> /*cells*/) override {
    }
    void compute_outside(const reference::Computation& /*work*/) override {}
  } nowhere;
  reference::SharedMemory memory(tree, {}, {});
  reference::Machine machine(tree, interface, memory);
  machine.start(nowhere);
  Evaluated result{machine.run()};
  for (const tree::Id id : tree.globals) {
    if (tree[id].storage != tree::Storage::output) continue;
    result.lanes.clear();
    for (const reference::Cell& cell : machine.variable(id)) result.lanes.push_back(settled(cell));
  }
  return result;
}

inline tree::Tree tree_giving(const std::function<tree::Value(tree::Builder&)>& body,
                              tree::Manner manner = {}) {
  tree::Builder b({}, manner);
  const tree::Value value = body(b).get();
  b.out(value.type(), 0).set(value);
  return b.finish_tree();
}

}  // namespace tileproof
