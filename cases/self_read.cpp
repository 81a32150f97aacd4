// Draws that read their own target, and attachments that change places between steps.
#include "axes.h"

namespace tileproof {
namespace {

using enum Format;

const Axis<int> kSlot{"slot", {{"first", 0}, {"last", 3}}};

// Each draw sees the draws before it, also along the shared edges of a mesh.
CASE(Visibility, self_read,
     every_path() * kOneOrFourSamples *
         formats({R8G8B8A8_UNORM, R8G8B8A8_SRGB, R8G8B8A8_UINT, A2B10G10R10_UNORM_PACK32,
                  R16G16B16A16_SFLOAT}),
     quick_on_every_path({"1x_rgba8"}), about("self_read")) {
  Probe probe({.formats = {t[kFormat]}, .samples = t[kOneOrFourSamples]});
  probe.add_step({probe.paint(probe.triangle(0)), probe.fold(probe.shared_edges()),
                  probe.fold(probe.triangle(1)), probe.paint(probe.quad({30, 16, 10, 8})),
                  probe.fold(probe.everywhere())});
  t.verify(probe);
}

// The first thing that a pass does is to read what it loaded or cleared.
CASE(Visibility, self_read_first, every_path() * kSlot, about("self_read")) {
  Probe probe({std::vector(4, R8G8B8A8_UNORM)});
  probe.attachment(t[kSlot]).load = Load::load;
  probe.add_step({probe.fold(probe.triangle(0))});
  t.verify(probe);
}

// Overlapping triangles of one draw see one another, on the two paths that promise it.
CASE(Visibility, self_read_within_a_draw,
     on({Path::raster_order, Path::tile_image}) * kOneOrFourSamples, quick_on_every_path({"1x"}),
     about("overlapping_self_read")) {
  Probe probe({.samples = t[kOneOrFourSamples]});
  Mesh pile;
  for (uint32_t i = 0; i < 6; ++i) {
    const Shared<Mesh> triangle = probe.triangle(i);
    for (Vertex vertex : triangle->vertices) {
      vertex.material = i;
      pile.vertices.push_back(vertex);
    }
  }
  probe.add_step({probe.fold(pile)});
  t.verify(probe);
}

// Three attachments and depth, as many engines have, fit the four inputs that every device has.
CASE(Visibility, four_inputs, every_path(), about("depth_read")) {
  Probe probe({std::vector(4, R8G8B8A8_UNORM), D16_UNORM});
  probe.add_step({probe.paint(probe.triangle(0), kOpaque)});
  probe.add_reading_step({"gather"}, true);
  t.verify(probe);
}

Probe remapped() {
  Probe probe({std::vector(4, R8G8B8A8_UNORM)});
  probe.add_step({probe.paint(probe.triangle(0))}).outputs = {2, 0, 3, 1};
  probe.add_step({probe.paint(probe.triangle(1))}).outputs = {3, 1};
  Step& reading = probe.add_reading_step();
  reading.outputs = {2};
  reading.inputs = {kUnused, 3, 0, 1};
  return probe;
}

// Outputs and inputs follow the step's own numbering. A tile image has no such map.
CASE(Visibility, remapped_attachments,
     on({Path::sampled, Path::subpass, Path::dynamic, Path::local_read, Path::raster_order}),
     quick(), about("attachment_remapping")) {
  t.verify(remapped());
}

// The same with VK_ATTACHMENT_UNUSED in the location map.
CASE(Visibility, location_map_with_gaps, on({Path::local_read}), quick_on_every_path(),
     about("location_map_gaps")) {
  Frame& frame = t.verify(remapped());
  frame.recording.steps_with_location_gaps = {frame.plan.steps()[1]->name};
}

}  // namespace
}  // namespace tileproof
