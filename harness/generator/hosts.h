#pragma once

#include "generator/row.h"
#include "plan/frame.h"
#include "plan/shapes.h"

// Frames around generated programs that are no table.
namespace tileproof::programs {

using Writer = std::function<void(Builder&)>;

struct Shading {
  Writer fragment;
  Writer vertex;  // Or else the usual one.
  Manner manner;
  std::vector<Texture> textures;
  int buffer = kUnused;
  std::vector<std::pair<std::string, Type>> constants;  // The caller gives them their values.
  bool reads_attachments = false;
  bool separate_samplers = false;
};

// To the plan's last step.
Draw& add_draw(Plan& plan, Shared<Mesh> mesh, const Shading& shading);

// Four words of scrambled bits from one.
Value words_from(Value seed);

// Runs `body` for each of 32 by 16 cells, in one stage. It takes the cell's place as a uvec2, and
// gives what a new image of that format gets there. `given` has the textures and the buffer.
Invocation& add_cells(Plan& plan, ShaderStage stage, Format format, Shading given,
                      const std::function<Value(Builder&, Value)>& body);

// A triangle for each pixel of an area, with materials that count them from 0.
void add_pixel_triangles(FlatMesh& mesh, Rect area);

// These routines as the packing, the decal and the lighting stage of a deferred frame, in turn.
// Each stage takes one operand from what the stage before it wrote, and a pixel's column picks a
// routine.
Frame in_place(const std::array<std::vector<Row>, 3>& stages, int samples, Manner manner);

}  // namespace tileproof::programs
