#pragma once

#include "reference/tree/account.h"
#include "reference/tree/memory.h"
#include "reference/tree/operations.h"

namespace tileproof::reference {

// What an invocation gets from its stage.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual void give_input(const tree::Node& variable, std::span<Cell> cells) = 0;
  // Any operation on an image, a derivative or an interpolation. The operand of an interpolation
  // that is a pointer comes as the place of its first scalar within its variable.
  virtual void compute_outside(const Computation& work) = 0;

  Choices* choices = nullptr;
  bool is_lenient = false;
  bool may_be_helper = false;
  uint32_t number = 0;  // Of an invocation in its dispatch.
};

// Interprets a tree, for one invocation at a time.
class Machine {
 public:
  // `stuck` is undefined behaviour, or a branch that may go either way. Nothing is known after it.
  enum class Flow { onward, left, went_on, gave, killed, stuck, at_barrier };

  Machine(const tree::Tree& tree, const Interface& interface, SharedMemory& shared);

  // With a `trace`, it adds each step to that.
  void start(Surroundings& surroundings, std::vector<TraceStep>* trace = nullptr);
  // To the end, or to the next barrier.
  Flow run();

  bool is_demoted() const { return is_demoted_; }
  Cells variable(tree::Id id) const { return {&cells_[places_[id] + 1], tree_[id].type.size()}; }

 private:
  std::span<Cell> cells_of(tree::Id id) { return {&cells_[places_[id]], sizes_[id]}; }
  std::span<Cell> pointee_of(tree::Id pointer);
  void set_up_global(tree::Id id, const Interface& interface);
  void reset(tree::Id variable);

  Flow run_block(const tree::Block& block);
  Flow enter(tree::Id id, uint32_t block);
  Flow run_control(tree::Id id);
  Flow run_loop(tree::Id id);
  Flow run_choice(tree::Id id);
  Flow run_call(tree::Id id);
  Flow run_node(tree::Id id);
  bool follow_chain(tree::Id id);
  void store(tree::Id pointer, Cells value);
  void run_operation(tree::Id id);
  void note_value(tree::Id id);

  const tree::Tree& tree_;
  SharedMemory& shared_;
  Circumstances circumstances_;
  // By node. A pointer has one cell, and a variable's own cells follow that.
  std::vector<uint32_t> places_;
  std::vector<uint32_t> sizes_;
  std::vector<Cell> cells_;
  std::vector<tree::Id> own_globals_;
  std::vector<Cells> operands_;
  Surroundings* surroundings_ = nullptr;
  std::vector<TraceStep>* trace_ = nullptr;
  Cells given_;      // By the last return.
  size_t next_ = 0;  // In the entry point's block.
  int rounds_left_ = 0;
  bool is_demoted_ = false;
  bool has_misbehaved_ = false;  // A division is undefined even where nothing uses it.
};

}  // namespace tileproof::reference
