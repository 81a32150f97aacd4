#pragma once

#include "reference/tree/machine.h"
#include "reference/tree/textures.h"

namespace tileproof::reference {

// A program's buffer and constants, as it sees them.
SharedMemory memory_of(const Use& use, const tree::Tree& tree, const Matrix& transform);

// What a draw's vertex program, generated or not, gives its fragments. For one thread at a time.
class VertexOutputs {
 public:
  VertexOutputs(const Draw& draw, SharedMemory* memory, const Textures& textures);

  // By slot: four times a location, plus a component.
  const std::vector<Cell>& of(uint32_t vertex, std::span<const Contents> planes, bool is_lenient);
  // Runs it again, for the account.
  void account_for(uint32_t vertex, std::span<const Contents> planes, Account& account);
  void forget() { known_.clear(); }

  // The rasteriser goes by the mesh, so a program must compute the position that this gives.
  bool is_placed_as_in_mesh(uint32_t vertex);

 private:
  std::vector<Cell> run(uint32_t vertex, std::span<const Contents> planes, bool is_lenient,
                        std::vector<TraceStep>* trace = nullptr);

  const Draw& draw_;
  const Textures& textures_;
  std::optional<Machine> machine_;
  std::vector<std::pair<tree::Id, std::vector<uint32_t>>> slots_;  // Of each output.
  std::map<std::pair<uint32_t, bool>, std::vector<Cell>> known_;
};

// That the vertex program writes each input of the fragment program, and places its vertices.
void require_fitting_stages(const DrawUse& use, SharedMemory* memory, const Textures& textures);

}  // namespace tileproof::reference
