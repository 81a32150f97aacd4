#pragma once

#include "reference/shader.h"
#include "reference/tree/vertices.h"

namespace tileproof::reference {

// What one thread needs to run a draw's programs.
struct Workplace {
  Machine machine;
  VertexOutputs vertices;
  std::optional<Machine> neighbour;  // For the other pixels of a quad.
};

// What all of a draw's fragments share.
struct DrawSetting {
  const Draw& draw;
  const tree::Tree& tree;
  SharedMemory& memory;
  const Textures& textures;
  Size target;
  int samples;
  bool is_per_sample;
  bool has_standard_locations;
  bool starts_its_pass;
};

// A fragment's inputs and derivatives, or those of a helper some pixels away.
class FragmentSurroundings : public Surroundings {
 public:
  FragmentSurroundings(const DrawSetting& setting, const Fragment& fragment, Workplace& workplace,
                       int right = 0, int down = 0);

  void give_input(const tree::Node& variable, std::span<Cell> cells) override;
  void compute_outside(const Computation& work) override;

 private:
  // Where a varying is interpolated: at a point, or anywhere so far from it along each axis.
  struct Spot {
    Point at;
    double reach = 0;
    bool is_within_primitive = false;
  };

  // An operand that a derivative is taken of.
  struct Differenced {
    const tree::Node* node;
    std::vector<Cell> cells;
  };

  Spot centre() const { return {{x_ + 0.5, y_ + 0.5}}; }
  Spot spot_of_sample(int sample) const;
  Spot spot_for(uint16_t marks) const;
  void interpolate(const tree::Node& variable, Spot spot, size_t first, std::span<Cell> cells);
  void interpolate_at(const Computation& work);
  void give_built_in(tree::BuiltIn which, std::span<Cell> cells);
  Cell coverage() const;
  void read_attachment(const Computation& work) const;
  void read_sample(const Computation& work) const;

  // False for a helper, which only notes the operand.
  bool begin_derivative(const tree::Node& node, Cells operand);
  Cell neighbour(int right, int down, size_t lane);
  Cell derivative(size_t lane, bool is_along_y, bool is_fine, bool is_absolute = false);
  void differentiate(const Computation& work);

  const DrawSetting& setting_;
  const Fragment& fragment_;
  Workplace& workplace_;
  int x_;
  int y_;
  std::vector<Differenced> differenced_;
  std::array<std::optional<std::vector<Differenced>>, 9> around_;
};

}  // namespace tileproof::reference
