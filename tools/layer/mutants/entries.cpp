// The catalogue's entries for the table of mutants.
#include <algorithm>

#include "access_chains.h"
#include "control_flow.h"
#include "fault.h"
#include "mutants/table.h"

namespace tileproof::layer {
namespace {

const Mutant& running_mutant() {
  return *std::ranges::find(all_mutants(), running_fault->name, &Mutant::name);
}

bool mutate(Shader& shader) {
  const Mutant& mutant = running_mutant();
  const auto swap = [&](Code& code, Instruction& in) {
    return mutant.matches(in) && mutant.swap(code, in);
  };
  if (!(mutant.edit ? mutant.edit(shader) : shader.rewrite(swap))) return false;
  // A wrong count or index should show as a wrong answer: a hang or a crash is no catch.
  limit_loops(shader);
  shader.rewrite([](Code& code, Instruction& in) { return clamp_indices(code, in, 0); });
  return true;
}

bool count_instructions(Shader& shader) {
  std::vector<const Mutant*> unseen;
  for (const Mutant& mutant : all_mutants()) unseen.push_back(&mutant);
  for (const Instruction& in : shader.body) {
    std::erase_if(unseen, [&](const Mutant* mutant) {
      if (mutant->matches(in)) log_once(mutant->instruction);
      return mutant->matches(in);
    });
  }
  return true;
}

Faults add_entries() {
  for (const Mutant& mutant : all_mutants()) {
    if (!mutant.name) continue;
    const Faults added{
        {mutant.name, Kind::mutant, mutant.summary, {.reads_astray = true, .shader = mutate}}};
  }
  return {{"count_instructions",
           Kind::count,
           "Changes nothing, and logs each common opcode and extended instruction that it meets.",
           {.shader = count_instructions}}};
}

const Faults faults = add_entries();

}  // namespace

const std::vector<Mutant>& all_mutants() {
  static const std::vector<Mutant> all = [] {
    std::vector<Mutant> joined;
    for (const auto part :
         {number_mutants(), structure_mutants(), image_mutants(), extended_mutants()}) {
      for (const Mutant& mutant : part) joined.push_back(mutant);
    }
    return joined;
  }();
  return all;
}

}  // namespace tileproof::layer
