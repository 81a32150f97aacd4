#include "measure/costs.h"

#include <algorithm>

#include "base/random.h"
#include "base/text.h"
#include "deferred/deferred_frame.h"
#include "measure/floor.h"
#include "plan/shapes.h"

namespace tileproof::measure {
namespace {

constexpr uint32_t kLayers = 8;
constexpr uint32_t kClasses = kHair + 1;
constexpr int kSamples = 4;

// Rough, so that the reference's bounds on their light are tight.
std::vector<Material> materials() {
  std::vector<Material> all;
  all.reserve(kLayers);
  Random random(1);
  for (uint32_t i = 0; i < kLayers; ++i) {
    all.push_back({.albedo = {random.between(0.2, 0.9), random.between(0.2, 0.9), 0.5},
                   .class_id = i % kClasses,
                   .normal = {random.between(-0.5, 0.5), random.between(-0.5, 0.5), 1},
                   .smoothness = random.between(0.2, 0.5),
                   .metallic = random.between(0.1, 0.4),
                   .translucency = random.between(0.3, 0.7),
                   .anisotropy = random.between(0.3, 0.7),
                   .occlusion = random.between(0.5, 1)});
  }
  return all;
}

// The shadow's bars would not repeat.
DeferredFrame frame_of(const Layout& layout, Size size, std::vector<Object> objects) {
  return {.layout = &layout,
          .scene = {.size = size,
                    .objects = std::move(objects),
                    .materials = materials(),
                    .shadow = Shadow::none},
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

// What tells one cost's frame from the plain one.
struct Change {
  Path path = Path::subpass;
  bool stored = false;
  ResolveBy resolve = ResolveBy::none;
  Floor::Cut cut = Floor::Cut::squares;
  enum class Layers { none, nearest_first, farthest_first } layers = Layers::none;
  Effect first_draw = Effect::none;
};

// In the second picture each stripe has the next one's material, and lies nearer.
Floor floor_of(Size screen, uint32_t picture, const Change& change) {
  Floor floor{screen, picture == 0 ? 0.5 : 0.25};
  // The reference cannot say which side of a cell's edge a sample is on, so there must be no edge.
  if (change.resolve != ResolveBy::none) {
    floor.materials = {picture * kClasses};
    return floor;
  }
  for (uint32_t i = 0; i < kLayers; ++i) floor.materials.push_back((i + picture) % kLayers);
  return floor;
}

// In the second picture those that show have other materials of the same classes.
std::vector<Object> layers_of(uint32_t picture, const Change& change) {
  std::vector<Object> objects;
  objects.reserve(kLayers);
  for (uint32_t i = 0; i < kLayers; ++i) {
    const double depth = (i + 1 + 0.5 * picture) / (kLayers + 2);
    objects.push_back(
        {FlatMesh(kCell).quad(whole(kCell), depth, (i + picture * kClasses) % kLayers)});
  }
  if (change.layers == Change::Layers::farthest_first) std::ranges::reverse(objects);
  objects.front().effect = change.first_draw;
  return objects;
}

TimedPicture picture_of(const Layout& layout, Size screen, uint32_t picture, const Change& change) {
  const Floor floor = floor_of(screen, picture, change);
  const bool has_floor = change.layers == Change::Layers::none;
  DeferredFrame frame = has_floor ? frame_of(layout, floor.cell(), {{floor.in_one_cell()}})
                                  : frame_of(layout, kCell, layers_of(picture, change));
  if (change.stored) frame = stored(frame);
  if (change.resolve != ResolveBy::none) frame = multisampled(frame, change.resolve);
  frame.repetition = {screen};
  TimedPicture result{lower(frame)};
  result.frame.path = change.path;
  if (has_floor) result.triangles = [floor, cut = change.cut] { return floor.on_screen(cut); };
  return result;
}

}  // namespace

std::vector<Cost> plan_costs(const Layout& layout, Size size, std::vector<Workload>& workloads) {
  const auto add = [&](std::string_view id, const Change& change) {
    Workload& workload = workloads.emplace_back(
        Workload{text("cost/{}", id),
                 {picture_of(layout, size, 0, change), picture_of(layout, size, 1, change)}});
    if (std::ranges::max(layout.samples) == 1 && change.resolve != ResolveBy::none) {
      workload.obstacle = text("the layout {} is not multisampled", layout.name);
    }
    return workload.id;
  };
  using enum Change::Layers;
  std::vector<Cost> costs;

  const std::string sampled = add("fetch/sampled", {Path::sampled});
  for (const Path path : {Path::subpass, Path::local_read, Path::raster_order, Path::tile_image}) {
    costs.push_back({text("fetch by {} against non-fetch", name_of(path)), sampled,
                     add(text("fetch/{}", name_of(path)), {path})});
  }
  costs.push_back({"non-fetch by dynamic rendering against render passes", sampled,
                   add("fetch/dynamic", {Path::dynamic})});
  costs.push_back({"stored against transient", add("store/transient", {}),
                   add("store/stored", {.stored = true})});
  costs.push_back({"vkCmdResolveImage against a resolve in the pass, at 4x",
                   add("resolve/in_pass", {.resolve = ResolveBy::in_pass}),
                   add("resolve/command", {.resolve = ResolveBy::command})});

  const std::string sorted = add("geometry/sorted", {});
  costs.push_back({"scattered triangles against sorted", sorted,
                   add("geometry/scattered", {.cut = Floor::Cut::scattered})});
  costs.push_back({"thin triangles against compact", sorted,
                   add("geometry/thin", {.cut = Floor::Cut::slivers})});

  const std::string near_first = add("order/front_to_back", {.layers = nearest_first});
  const std::string far_first = add("order/back_to_front", {.layers = farthest_first});
  costs.push_back({"back to front against front to back", near_first, far_first});
  costs.push_back({"front to back, with a discard in the first draw against without", near_first,
                   add("order/front_to_back_discard",
                       {.layers = nearest_first, .first_draw = Effect::discard})});
  costs.push_back({"back to front, with a discard in the first draw against without", far_first,
                   add("order/back_to_front_discard",
                       {.layers = farthest_first, .first_draw = Effect::discard})});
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
