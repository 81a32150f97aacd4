#pragma once

#include "plan/mesh.h"
#include "plan/ways.h"

namespace tileproof::gpu {

// The operands of one draw command.
struct DrawRange {
  uint32_t count = 0;
  uint32_t instances = 1;
  uint32_t first = 0;  // Vertex or index.
  int32_t vertex_offset = 0;
  uint32_t first_instance = 0;
};

// The order in which a mesh is stored, and the commands that draw it from there. Unless it is drawn
// in the usual way, a decoy comes first, which a driver that drops an offset draws.
struct Arrangement {
  // Corner n of the decoy stands for itself as this plus n.
  static constexpr uint32_t kDecoy = UINT32_MAX - 2;

  // A mesh's number among its frame's varies the offsets.
  Arrangement(const Mesh& mesh, bool is_instanced, const Ways& ways, size_t number,
              bool may_be_halved = true);

  int index_bytes = 0;              // 0 without indices.
  std::vector<uint32_t> vertices;   // The mesh's vertex at each place, or an instance's corner.
  std::vector<uint32_t> instances;  // The first vertex of each one's triangle.
  std::vector<uint32_t> indices;    // With UINT32_MAX for a restart.
  std::vector<DrawRange> ranges;
  DrawRange decoy{3};

 private:
  DrawRange add_in_order(uint32_t first, uint32_t end);
  DrawRange add_indexed(const Mesh* mesh, uint32_t first, uint32_t end, bool has_high_indices);
};

const Vertex& vertex_of(const Mesh& mesh, uint32_t stored);

}  // namespace tileproof::gpu
