#pragma once

#include "plan/use.h"
#include "reference/contents.h"
#include "reference/real.h"
#include "reference/tree/operations.h"

namespace tileproof::reference {

Real real_of(const Cell& x);
// An integer is known only if it is exact.
Cell cell_of(const tree::Type& type, const Real& x);

// The textures of one use of a generated program.
class Textures {
 public:
  // Gives a coordinate's derivatives along x, and then along y.
  using Differentiate = std::function<std::array<Cell, 4>(const std::array<Cell, 2>&)>;

  // Requires that the program asks nothing of them that they cannot give.
  Textures(const Use& use, const tree::Tree& tree);

  // `planes` are those of all the textures, in order.
  void compute(const Computation& work, std::span<const Contents> planes,
               const Differentiate& differentiate = {}) const;

 private:
  struct Entry {
    Texture texture;
    size_t first_plane;
    size_t planes;
  };

  std::vector<Entry> entries_;
};

}  // namespace tileproof::reference
