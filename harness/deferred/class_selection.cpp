#include "deferred/class_selection.h"

#include <set>

namespace tileproof {
namespace {

constexpr uint8_t kSurfaceStencil = 0x41;
// A class is stored as class / 255.
constexpr double kClassesInDepth = 255;

uint8_t class_bits(const Slice* slice) { return slice ? all_ones(slice->bits) << slice->shift : 0; }

std::set<uint32_t> classes_in(const DeferredFrame& frame) {
  std::set<uint32_t> classes;
  for (const Material& each : *frame.scene.materials) classes.insert(class_of(*frame.layout, each));
  return classes;
}

Draw in_stencil(const DeferredFrame& frame, Draw draw, uint32_t class_id) {
  const Slice* slice = frame.layout->class_in_stencil();
  StencilState& stencil = draw.stencil.emplace(draw.stencil.value_or(StencilState{}));
  stencil.reference |= class_id << slice->shift;
  stencil.compare_mask = stencil.write_mask = class_bits(slice) | surface_mark(frame);
  draw.constants["class_id"] = {static_cast<double>(class_id)};
  return draw;
}

Draw at_depth_of(double class_id, Compare test, Draw draw) {
  Mesh mesh = *draw.mesh;
  for (Vertex& vertex : mesh.vertices)
    vertex.position[2] = static_cast<float>(class_id / kClassesInDepth);
  draw.mesh = std::move(mesh);
  draw.depth = {test};
  return draw;
}

}  // namespace

uint8_t surface_mark(const DeferredFrame& frame) {
  return frame.stencil_masked ? kSurfaceStencil & ~class_bits(frame.layout->class_in_stencil()) : 0;
}

void add_for_own_classes(const DeferredFrame& frame, const Draw& draw, Step& step) {
  if (!frame.layout->class_in_stencil()) {
    step.commands.emplace_back(draw);
    return;
  }
  Mesh blank = *draw.mesh;
  blank.vertices.clear();
  blank.restarts.clear();
  blank.topology = Topology::triangles;
  std::map<uint32_t, Mesh> meshes;
  for (const Corners& corners : draw.mesh->primitives()) {
    const Material& material = (*frame.scene.materials)[draw.mesh->vertices[corners[0]].material];
    Mesh& mesh = meshes.try_emplace(class_of(*frame.layout, material), blank).first->second;
    for (const uint32_t corner : corners) mesh.vertices.push_back(draw.mesh->vertices[corner]);
  }
  for (auto& [class_id, mesh] : meshes) {
    Draw own = in_stencil(frame, draw, class_id);
    own.mesh = std::move(mesh);
    own.stencil->on_pass = StencilOp::replace;
    step.commands.emplace_back(std::move(own));
  }
}

void add_for_each_class(const DeferredFrame& frame, const Draw& draw, Step& step) {
  if (!frame.layout->class_in_stencil()) {
    step.commands.emplace_back(draw);
    return;
  }
  for (const uint32_t class_id : classes_in(frame)) {
    Draw own = in_stencil(frame, draw, class_id);
    own.stencil->test = Compare::equal;
    step.commands.emplace_back(std::move(own));
  }
}

void add_light_for_each_class(const DeferredFrame& frame, const Draw& draw, Step& step) {
  if (!frame.class_depth_test) return add_for_each_class(frame, draw, step);
  if (frame.class_depth_test != Compare::equal) {
    step.commands.emplace_back(at_depth_of(0.5, *frame.class_depth_test, draw));
    return;
  }
  for (const uint32_t class_id : classes_in(frame)) {
    if (class_id > 0) step.commands.emplace_back(at_depth_of(class_id, Compare::equal, draw));
  }
}

}  // namespace tileproof
