#pragma once

#include "generator/row.h"

// Routines for the ways in which programs are put together.
namespace tileproof::programs {

TILEPROOF_ENUM(Structure, branches, switches, loops, functions, aggregates, specialization)

std::vector<Row> branch_rows();
std::vector<Row> switch_rows();
std::vector<Row> loop_rows();
std::vector<Row> function_rows();
std::vector<Row> aggregate_rows();
std::vector<Row> specialization_rows();
std::vector<Row> rows_of(Structure structure);

// So many vectors are live at once, across a loop, that few GPUs have the registers.
Row crowded_row(int vectors);

// Loads and stores among so many uint or uvec4, which `element` points to. It gives a digest of all
// that it loaded.
inline constexpr int kAccessedElements = 4;
Value accesses(Builder& b, const std::function<Value(Value)>& element, Value words, uint32_t seed,
               bool has_atomics);

struct RandomOptions {
  int statements = 14;
  // kill, terminate or demote, if it may discard.
  std::optional<Op> discards;
};

// The same seed gives the same routine everywhere. It has no undefined behaviour for any operands.
Row random_row(uint32_t seed, const RandomOptions& options = {});

}  // namespace tileproof::programs
