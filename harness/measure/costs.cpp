#include "measure/costs.h"

#include <algorithm>

#include "base/random.h"
#include "base/text.h"
#include "deferred/deferred_frame.h"
#include "plan/shapes.h"

namespace tileproof::measure {
namespace {

constexpr int kCell = 8;
constexpr int kSliverHeight = 32;
constexpr int kSliverWidth = kCell * kCell / kSliverHeight;
constexpr double kFloorDepth = 0.5;
constexpr uint32_t kLayers = 8;
constexpr int kSamples = 4;

// Rough, so that the reference's bounds on their light are tight.
std::vector<Material> materials() {
  std::vector<Material> all;
  all.reserve(kLayers);
  Random random(1);
  for (uint32_t i = 0; i < kLayers; ++i) {
    all.push_back({.albedo = {random.between(0.2, 0.9), random.between(0.2, 0.9), 0.5},
                   .class_id = i % (kHair + 1),
                   .normal = {random.between(-0.5, 0.5), random.between(-0.5, 0.5), 1},
                   .smoothness = random.between(0.2, 0.5),
                   .metallic = 0.25,
                   .translucency = 0.5,
                   .anisotropy = 0.5,
                   .occlusion = random.between(0.5, 1)});
  }
  return all;
}

// The part of the target that cells and slivers can both fill with the same number of triangles.
Size floor_of(Size size) {
  return {(size.width - kSliverHeight - 1) / kCell * kCell,
          size.height / kSliverHeight * kSliverHeight};
}

uint32_t material_of_row(int y) { return y / kSliverHeight % kLayers; }

// Squares, row by row.
Mesh cells(Size size) {
  FlatMesh mesh(size);
  for (int y = 0; y < floor_of(size).height; y += kCell) {
    for (int x = 0; x < floor_of(size).width; x += kCell) {
      mesh.quad({x, y, kCell, kCell}, kFloorDepth, material_of_row(y));
    }
  }
  return mesh.mesh();
}

// Triangles of the same area, stretched along the diagonal so that their bounding boxes are large.
Mesh slivers(Size size) {
  FlatMesh mesh(size);
  for (int y = 0; y < floor_of(size).height; y += kSliverHeight) {
    for (int x = 0; x < floor_of(size).width; x += kSliverWidth) {
      // Half a pixel over, which keeps pixel centres off the outline.
      const auto corner = [&](int across, int down) {
        return Point{x + 0.5 + across * kSliverWidth + down * kSliverHeight,
                     static_cast<double>(y + down * kSliverHeight)};
      };
      mesh.triangle(corner(0, 0), corner(1, 0), corner(0, 1), kFloorDepth, material_of_row(y));
      mesh.triangle(corner(0, 1), corner(1, 0), corner(1, 1), kFloorDepth, material_of_row(y));
    }
  }
  return mesh.mesh();
}

std::vector<Object> layers(Size size, bool nearest_first, Effect first_draw) {
  std::vector<Object> objects;
  objects.reserve(kLayers);
  for (uint32_t i = 0; i < kLayers; ++i) {
    objects.push_back({FlatMesh(size).quad(whole(size), (i + 1.0) / (kLayers + 2), i)});
  }
  if (!nearest_first) std::ranges::reverse(objects);
  objects.front().effect = first_draw;
  return objects;
}

DeferredFrame frame_of(const Layout& layout, Size size, std::vector<Object> objects) {
  return {.layout = &layout,
          .scene = {.size = size, .objects = std::move(objects), .materials = materials()},
          .transient = true};
}

DeferredFrame stored(DeferredFrame frame) {
  frame.transient = false;
  return frame;
}

DeferredFrame multisampled(DeferredFrame frame, ResolveBy resolve) {
  frame.samples = kSamples;
  frame.resolve = resolve;
  return frame;
}

}  // namespace

std::vector<Cost> plan_costs(const Layout& layout, Size size, std::vector<Workload>& workloads) {
  const auto add = [&](std::string_view id, const DeferredFrame& frame, Path path = Path::subpass) {
    Workload& workload = workloads.emplace_back(Workload{text("cost/{}", id), lower(frame)});
    workload.frame.path = path;
    if (std::ranges::max(layout.samples) == 1 && frame.samples > 1) {
      workload.obstacle = text("the layout {} is not multisampled", layout.name);
    }
    return workload.id;
  };
  const auto drawing = [&](const Mesh& mesh) { return frame_of(layout, size, {{mesh}}); };
  const auto layered = [&](bool nearest_first, Effect first_draw) {
    return frame_of(layout, size, layers(size, nearest_first, first_draw));
  };
  const DeferredFrame plain = drawing(cells(size));
  std::vector<Cost> costs;

  const std::string sampled = add("fetch/sampled", plain, Path::sampled);
  for (const Path path : {Path::subpass, Path::local_read, Path::raster_order, Path::tile_image}) {
    costs.push_back({text("fetch by {} against non-fetch", name_of(path)), sampled,
                     add(text("fetch/{}", name_of(path)), plain, path)});
  }
  costs.push_back({"non-fetch by dynamic rendering against render passes", sampled,
                   add("fetch/dynamic", plain, Path::dynamic)});
  costs.push_back({"stored against transient", add("store/transient", plain),
                   add("store/stored", stored(plain))});
  costs.push_back({"vkCmdResolveImage against a resolve in the pass, at 4x",
                   add("resolve/in_pass", multisampled(plain, ResolveBy::in_pass)),
                   add("resolve/command", multisampled(plain, ResolveBy::command))});

  const std::string sorted = add("geometry/sorted", plain);
  costs.push_back({"scattered triangles against sorted", sorted,
                   add("geometry/scattered", drawing(with_triangles_shuffled(cells(size), 1)))});
  costs.push_back(
      {"thin triangles against compact", sorted, add("geometry/thin", drawing(slivers(size)))});

  const std::string near_first = add("order/front_to_back", layered(true, Effect::none));
  const std::string far_first = add("order/back_to_front", layered(false, Effect::none));
  costs.push_back({"back to front against front to back", near_first, far_first});
  costs.push_back({"front to back, with a discard in the first draw against without", near_first,
                   add("order/front_to_back_discard", layered(true, Effect::discard))});
  costs.push_back({"back to front, with a discard in the first draw against without", far_first,
                   add("order/back_to_front_discard", layered(false, Effect::discard))});
  return costs;
}

std::vector<LedgerRow> draw_up_ledger(const Layout& layout, Size size) {
  std::vector<LedgerRow> rows;
  const auto add = [&](Path path, std::string_view suffix, const DeferredFrame& frame) {
    rows.push_back({text("{}{}", name_of(path), suffix), path, frame.samples,
                    traffic_of(lower(frame).plan, path)});
  };
  const DeferredFrame plain = frame_of(layout, size, {});
  for (const Path path : every<Path>()) add(path, "", plain);
  add(Path::subpass, "_stored", stored(plain));
  add(Path::subpass, "_4x_resolve_in_pass", multisampled(plain, ResolveBy::in_pass));
  add(Path::subpass, "_4x_resolve_command", multisampled(plain, ResolveBy::command));
  add(Path::sampled, "_4x_resolve_command", multisampled(plain, ResolveBy::command));
  return rows;
}

}  // namespace tileproof::measure
