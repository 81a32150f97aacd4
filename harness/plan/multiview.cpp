#include "plan/multiview.h"

#include <bit>
#include <set>

#include "base/text.h"
#include "program/library.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

// What shaders/common/mesh.vert does in the style `stereo`.
Mesh as_seen_by(Mesh mesh, int view_index) {
  constexpr float kParallax = 0.125F;
  for (int column = 0; column < 4; ++column)
    mesh.transform[4 * column] += kParallax * view_index * mesh.transform[4 * column + 3];
  for (Vertex& vertex : mesh.vertices) vertex.material += view_index;
  return mesh;
}

}  // namespace

Plan as_seen_by(Plan plan, size_t operation, int view_index) {
  Pass& pass = std::get<Pass>(plan.operations[operation]);
  pass.view_mask = 0;
  if (view_index == 0) return plan;
  std::set<int> moved;
  for (const Attachment& each : pass.attachments) moved.insert(each.view);
  for (Step& step : pass.steps) {
    for (const StepResolve& resolve : step.resolves) moved.insert(resolve.to);
    for (Draw* draw : step.draws()) {
      if (draw->vertex_program.meaning().style == kStereoStyle)
        draw->mesh = as_seen_by(*draw->mesh, view_index);
    }
  }
  for (const int view : moved) {
    plan.views[view].layer += view_index;
    plan.views[view].name += text(" of view {}", view_index);
  }
  return plan;
}

Frame with_multiview(Frame frame, uint8_t view_mask) {
  const Program stereo = mesh_program(kStereoStyle);
  for (ImageSpec& image : frame.plan.images) image.layers = std::bit_width(view_mask);
  for (Pass* pass : frame.plan.passes()) {
    pass->view_mask = view_mask;
    for (Step& step : pass->steps) {
      for (Draw* draw : step.draws()) {
        if (!draw->program.interface().reads_attachments()) draw->vertex_program = stereo;
      }
    }
  }
  return frame;
}

}  // namespace tileproof
