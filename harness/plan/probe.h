#pragma once

#include "plan/meshes.h"
#include "plan/plan.h"

namespace tileproof {

// Builds a plan of probe draws, for the cases that are about attachments and not about lighting.
// Everything starts cleared and ends stored.
class Probe {
 public:
  // The default is three tiles of 16 by two, with the last row and column cut short.
  struct Setup {
    std::vector<Format> formats{Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UNORM};
    std::optional<Format> depth;
    int samples = 1;
    Size size{44, 28};
  };
  explicit Probe(const Setup& setup);

  // Meshes. Depth goes by layer, from 0 (nearest) to 7, and no two layers can be confused.
  Shared<Mesh> everywhere(int layer = 4) const;
  Shared<Mesh> quad(Rect area, int layer = 4) const;
  // Slanted edges across the whole target. Each index gives another.
  Shared<Mesh> triangle(uint32_t index, int layer = 4) const;
  // Triangles that share their edges and cover the target once, with uneven vertices.
  Shared<Mesh> shared_edges(int layer = 4) const;

  // Each draw gets a pattern of its own.
  Draw paint(Shared<Mesh> mesh, DepthState depth = {});
  Draw fold(Shared<Mesh> mesh, DepthState depth = {});

  // A step that writes every attachment, and reads them too if it folds.
  Step& add_step(std::vector<Command> commands);
  // A step that writes the first attachment from all the others.
  Step& add_reading_step(Program program = Program::gather, bool reads_depth = false);
  // Starts a pass that loads and stores everything.
  Pass& add_pass(Split split = Split::pass);

  Pass& pass() { return plan_.passes.back(); }
  Attachment& attachment(int index) { return plan_.attachments[index]; }
  int depth() const { return plan_.depth(); }
  int stencil() const { return plan_.stencil(); }
  Size size() const { return plan_.size; }
  Plan plan() const;

  static double depth_of(int layer) { return (2 * layer + 0.5) / 16; }

 private:
  Plan plan_;
  uint32_t draws_ = 0;
};

inline constexpr DepthState kOpaque{Compare::less, true};
inline constexpr DepthState kDepthTestOnly{Compare::less, false};

}  // namespace tileproof
