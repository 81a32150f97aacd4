#include <algorithm>

#include "base/text.h"
#include "deferred/class_selection.h"
#include "deferred/deferred_frame.h"
#include "deferred/field_lanes.h"
#include "plan/link.h"
#include "plan/shapes.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

constexpr Vec4 kBackground{0.0078125, 0.01171875, 0.0234375, 1};
// Behind every surface and in front of the cleared depth, so that lighting skips the background.
constexpr double kLightDepth = 0.998;
constexpr uint8_t kAlpha = 8;
constexpr const char* kClassToDepth = "class to depth";
constexpr int kMaterials = 0;  // The buffer.

template <class... Numbers>
std::vector<double> values(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

class Lowering {
 public:
  explicit Lowering(const DeferredFrame& frame)
      : frame_(frame), scene_(frame.scene), layout_(*frame.layout), packing_(*frame.layout) {
    for (int each = 0; each < std::ssize(layout_.attachments); ++each)
      gbuffer_.push_back(view_of({each}));
    colours_ = gbuffer_;
    colours_.insert(colours_.begin() + layout_.lighting_location, kLighting);
    gbuffer_.insert(gbuffer_.begin() + layout_.lighting_location, kUnused);
    only_light_ = views_holding(lighting_channels());
  }

  Frame frame() const {
    Frame result{.recording = {.split = frame_.split.value_or(Split::pass)}};
    Plan& plan = result.plan;
    plan.repetition = frame_.repetition;
    add_images(plan);
    plan.buffers = {{"materials", material_entries()}};
    std::vector<Step> steps{geometry()};
    if (!frame_.decals.empty()) steps.push_back(decals());
    if (frame_.class_depth_test) steps.push_back(class_to_depth());
    if (has_ambient()) steps.push_back(ambient());
    for (const Step& step : steps) result.checks.checkpoints.push_back(step.name);
    steps.push_back(frame_.own_round_trip_from ? own_round_trip()
                    : frame_.decoded_field     ? decode()
                                               : main_light());
    add_passes(std::move(steps), plan);
    link(plan, layout_.programs);
    add_field_lanes(frame_, has_ambient(), result);
    if (!frame_.decoded_field) {
      result.checks.light = kLighting;
      add_resolve(plan, kLighting, frame_.resolve);
    }
    return result;
  }

 private:
  bool has_ambient() const {
    return !frame_.decoded_field || layout_.fields[*frame_.decoded_field].written == Stage::ambient;
  }

  void add_images(Plan& plan) const {
    const auto add = [&](const std::string& name, Format format, bool transient) {
      plan.add_image({.name = name,
                      .format = format,
                      .size = scene_.size,
                      .samples = frame_.samples,
                      .transient = transient});
    };
    if (frame_.decoded_field) {
      const Field& field = layout_.fields[*frame_.decoded_field];
      const char* shown = !frame_.own_round_trip_from ? "decoded"
                          : field.own->is_direction   ? "degrees lost in the round trip of"
                                                      : "round trip of";
      add(text("{} {}", shown, field.name), Format::R32G32B32A32_SFLOAT, false);
    } else {
      add("lighting", layout_.lighting_format,
          frame_.transient && frame_.resolve == ResolveBy::in_pass);
    }
    for (const Layout::Target& target : layout_.attachments) {
      add(target.name, target.format, frame_.transient && !target.stored);
    }
    add("depth", depth_format(), frame_.transient);
    if (frame_.class_depth_test) add("class as depth", Format::D16_UNORM, false);
  }

  Format depth_format() const {
    // D16 is the one depth format that every device has.
    const Format own = layout_.depth_format.value_or(Format::D16_UNORM);
    const Format wanted = frame_.depth_format.value_or(own);
    return layout_.class_in_stencil() && !has_stencil(wanted) ? own : wanted;
  }

  int depth_view() const { return static_cast<int>(colours_.size()); }

  void add_passes(std::vector<Step> steps, Plan& plan) const {
    Pass blank;
    for (const int view : colours_) blank.attachments.push_back({view});
    const int class_view =
        static_cast<int>(plan.views.size()) - frame_.class_depth_test.has_value();
    for (int view = depth_view(); view < class_view; ++view) blank.attachments.push_back({view});
    for (Step& step : steps) {
      step.has_depth = true;
      const bool starts_lighting = step.name == kClassToDepth;
      if (starts_lighting) {
        blank.attachments.resize(colours_.size());
        blank.attachments.push_back({class_view});
      }
      if (plan.operations.empty() || frame_.split || starts_lighting)
        plan.operations.emplace_back(blank);
      if (starts_lighting) plan.passes().back()->attachments.back().load = Load::clear;
      plan.passes().back()->steps.push_back(std::move(step));
    }
    for (Attachment& each : plan.passes().front()->attachments) {
      each.load = Load::clear;
      each.clear = each.view == kLighting ? kBackground
                                          : Vec4{is_depth(plan.format_of(each.view)) ? 1.0 : 0.0};
    }
    for (Attachment& each : plan.passes().back()->attachments) {
      if (plan.image_of(each.view).transient) each.store = Store::dont_care;
    }
  }

  std::vector<Codes> material_entries() const {
    std::vector<Codes> entries;
    entries.reserve((scene_.materials->size() + frame_.decals.size()) * layout_.fields.size());
    for (const Material& material : *scene_.materials) add_entries(layout_, material, entries);
    for (const Decal& decal : frame_.decals) add_entries(layout_, decal.material, entries);
    return entries;
  }

  Meaning meaning(const char* name, Effect effect = Effect::none) const {
    return {.name = name,
            .effect = effect,
            .precision = frame_.precision.value_or(layout_.precisions.front()),
            .packing = packing_};
  }

  Draw lighting_draw(const char* name, Rect area) const {
    Draw result = draw_of(Program::wanted_reader(meaning(name)),
                          FlatMesh(scene_.size).quad(area, kLightDepth));
    if (const uint8_t mark = surface_mark(frame_)) {
      result.stencil = {Compare::equal, mark};
    } else {
      result.depth.test = Compare::greater;
    }
    return result;
  }

  uint32_t lighting_channels() const {
    return uint32_t{kAllChannels} << (4 * layout_.lighting_location);
  }

  // By location.
  std::vector<int> views_holding(uint32_t channels) const {
    std::vector<int> views = colours_;
    for (size_t slot = 0; slot < views.size(); ++slot) {
      if (!channels_in_slot(channels, slot)) views[slot] = kUnused;
    }
    while (!views.empty() && views.back() == kUnused) views.pop_back();
    return views;
  }

  // For a draw whose only output that needs any is the light.
  std::vector<Target> with_light(const Target& target) const {
    std::vector<Target> targets(layout_.lighting_location);
    targets.push_back(target);
    return targets;
  }

  Step geometry() const {
    Step step{.name = "geometry", .outputs = colours_};
    const Program vertex_program =
        common_program({.name = std::string(kMeshMeaning), .precision = frame_.varyings});
    for (const Object& object : scene_.objects) {
      Draw surface = draw_of(Program::wanted(meaning("geometry", object.effect)), object.mesh);
      surface.vertex_program = vertex_program;
      surface.buffer = kMaterials;
      surface.depth = kOpaque;
      if (const uint8_t mark = surface_mark(frame_))
        surface.stencil = {Compare::always, mark, StencilOp::replace};
      add_for_own_classes(frame_, surface, step);
    }
    return step;
  }

  // Opacity travels in the alpha output where it can, and otherwise in the blend constant. Returns
  // the channels that carry it.
  uint32_t set_blending(const Decal& decal, Draw& result) const {
    const uint32_t changed = blendable_decal_channels(layout_, decal.colour_only);
    const uint32_t colour = blendable_decal_channels(layout_, true);
    uint32_t carriers = 0;
    for (size_t slot = 0; slot < colours_.size(); ++slot) {
      Target& target = result.targets.emplace_back(Target{channels_in_slot(changed, slot)});
      if (target.mask == 0) continue;
      const bool alpha_is_free = !(target.mask & kAlpha);
      const bool by_alpha = alpha_is_free && channels_in_slot(colour, slot);
      if (by_alpha) carriers |= uint32_t{kAlpha} << (4 * slot);
      if (!by_alpha) result.blend_constant.fill(static_cast<float>(decal.opacity));
      target.op = BlendOp::add;
      target.source = target.source_alpha = by_alpha ? Factor::alpha : Factor::constant;
      target.destination = target.destination_alpha =
          by_alpha ? Factor::one_minus_alpha : Factor::one_minus_constant;
      if (!alpha_is_free || decal.method == DecalMethod::write_mask) continue;
      target.mask |= kAlpha;
      if (decal.method == DecalMethod::zero_one) {
        target.source_alpha = Factor::zero;
        target.destination_alpha = Factor::one;
      }
    }
    return carriers;
  }

  uint32_t decal_channels(bool colour_only) const {
    return layout_.channels_holding([&](const Field& field, const Component&) {
      return field.decals && (!colour_only || field.role == Role::albedo);
    });
  }

  Step decals() const {
    Step step{.name = "decal", .outputs = views_holding(decal_channels(false))};
    auto material = static_cast<uint32_t>(scene_.materials->size());
    for (const Decal& decal : frame_.decals) {
      const bool fetches = decal.method == DecalMethod::fetch;
      Draw result = draw_of(fetches ? Program::wanted_reader(meaning("decal_fetch"))
                                    : Program::wanted(meaning("decal")),
                            FlatMesh(scene_.size).quad(decal.area, decal.depth, material++));
      result.buffer = kMaterials;
      result.depth = {Compare::less, decal.writes_depth};
      if (fetches) step.inputs = gbuffer_;
      const uint32_t channels =
          fetches ? decal_channels(decal.colour_only) : set_blending(decal, result);
      result.constants = {{"opacity", {decal.opacity}}, {"channels", values(channels)}};
      add_for_each_class(frame_, result, step);
    }
    return step;
  }

  Step class_to_depth() const {
    Draw copy = draw_of(Program::wanted_reader(meaning("class_to_depth", Effect::depth_output)),
                        FlatMesh(scene_.size).quad(whole(scene_.size), kLightDepth));
    copy.depth = {Compare::always, true};
    return {.name = kClassToDepth, .inputs = gbuffer_, .commands = {copy}};
  }

  Step ambient() const {
    const uint32_t channels = layout_.channels_holding(
        [](const Field& field, const Component&) { return field.written == Stage::ambient; });
    Draw result = lighting_draw("ambient", whole(scene_.size));
    result.constants = {{"intensity", {scene_.ambient}},
                        {"shadow", values(scene_.shadow)},
                        {"channels", values(channels)}};
    if (std::ranges::any_of(layout_.fields, [](auto& each) { return each.lies_in(kInLighting); }))
      result.targets = with_light({.op = BlendOp::add, .destination_alpha = Factor::zero});
    Step step{.name = "ambient",
              .outputs = views_holding(channels | lighting_channels()),
              .inputs = gbuffer_};
    add_light_for_each_class(frame_, result, step);
    return step;
  }

  Step main_light() const {
    const bool needs_depth = frame_.position_from_depth || layout_.position_from_depth;
    Step step{.name = "main light",
              .outputs = only_light_,
              .inputs = gbuffer_,
              .reads_depth = needs_depth && !frame_.class_depth_test};
    for (const Light& light : scene_.lights) {
      Draw result = lighting_draw("light", light.area.value_or(whole(scene_.size)));
      const Vec3 to_light = normalized(light.direction);
      result.targets = with_light({.op = BlendOp::add});
      if (needs_depth && frame_.class_depth_test) result.textures = {{depth_view()}};
      result.constants = {
          {"to_light", {to_light.begin(), to_light.end()}},
          {"intensity", {light.intensity}},
          {"view", {scene_.view.begin(), scene_.view.end()}},
          {"spread", {scene_.spread}},
          {"centre", {scene_.size.width / 2.0, scene_.size.height / 2.0}},
          {"depth_to_distance", values(scene_.depth_to_distance[0], scene_.depth_to_distance[1])}};
      add_light_for_each_class(frame_, result, step);
    }
    return step;
  }

  Step decode() const {
    Draw result = lighting_draw("decode", whole(scene_.size));
    result.constants["field"] = values(*frame_.decoded_field);
    Step step{.name = "decoding", .outputs = only_light_, .inputs = gbuffer_};
    add_for_each_class(frame_, result, step);
    return step;
  }

  Step own_round_trip() const {
    Step step{.name = "round trip", .outputs = only_light_};
    for (const Object& object : scene_.objects) {
      Draw draw = draw_of(Program::wanted(meaning("own_round_trip")), object.mesh);
      draw.buffer = kMaterials;
      draw.constants = {{"field", values(*frame_.decoded_field)},
                        {"repacks", values(frame_.own_round_trip_from == Stage::ambient)}};
      add_for_own_classes(frame_, draw, step);
    }
    return step;
  }

  const DeferredFrame& frame_;
  const Scene& scene_;
  const Layout& layout_;
  Shared<Packing> packing_;
  // Views by location.
  std::vector<int> colours_;
  std::vector<int> gbuffer_;
  std::vector<int> only_light_;
};

}  // namespace

Frame lower(const DeferredFrame& frame) { return Lowering(frame).frame(); }

KeepsBitsOnChip keeps_bits_on_chip(const Plan& lowered, const Layout& layout) {
  const Pass& pass = *lowered.passes().back();
  const Step& step = pass.steps.back();
  // It knows no packing and computes in highp, so one program serves all precisions.
  const Meaning meaning{.name = "show_bits", .precision = layout.precisions.front()};
  const auto program = layout.programs.find(
      meaning, [&](const Interface& each) { return fits(each, lowered, pass, step, Draw{}); });
  return {step.name, program.value_or(Program::wanted(meaning))};
}

uint32_t blendable_decal_channels(const Packing& packing, bool colour_only) {
  return packing.channels_holding([&](const Field& field, const Component& component) {
    return field.decals && field.when.empty() && component.is_whole_channel &&
           (!colour_only || field.role == Role::albedo);
  });
}

}  // namespace tileproof
