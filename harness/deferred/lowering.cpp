#include <algorithm>
#include <numeric>

#include "deferred/deferred_frame.h"
#include "plan/link.h"
#include "plan/shapes.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

constexpr Vec4 kBackground{0.0078125, 0.01171875, 0.0234375, 1};
// Behind every surface and in front of the cleared depth, so that lighting skips the background.
constexpr double kLightDepth = 0.998;
constexpr uint8_t kSurfaceStencil = 0x41;
constexpr uint8_t kAlpha = 8;
constexpr int kMaterials = 0;  // The buffer.

template <class... Numbers>
std::vector<double> values(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

class Lowering {
 public:
  explicit Lowering(const DeferredFrame& frame)
      : frame_(frame), scene_(frame.scene), layout_(*frame.layout), packing_(*frame.layout) {
    all_slots_.resize(layout_.attachments.size() + 1);
    std::iota(all_slots_.begin(), all_slots_.end(), 0);
    gbuffer_ = all_slots_;
    gbuffer_[kLighting] = kUnused;
  }

  Frame frame() const {
    Frame result{.recording = {.split = frame_.split.value_or(Split::pass)}};
    Plan& plan = result.plan;
    plan.repetition = frame_.repetition;
    add_images(plan);
    plan.buffers = {{"materials", material_entries()}};
    std::vector<Step> steps{geometry()};
    if (!frame_.decals.empty()) steps.push_back(decals());
    if (has_ambient()) steps.push_back(ambient());
    for (const Step& step : steps) result.checks.checkpoints.push_back(step.name);
    steps.push_back(frame_.decoded_field ? decode() : main_light());
    add_passes(std::move(steps), plan);
    link(plan, layout_.programs);
    add_fields(result.checks);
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
      add("decoded " + layout_.fields[*frame_.decoded_field].name, Format::R32G32B32A32_SFLOAT,
          false);
    } else {
      add("lighting", layout_.lighting_format,
          frame_.transient && frame_.resolve == ResolveBy::in_pass);
    }
    for (const Layout::Target& target : layout_.attachments) {
      add(target.name, target.format, frame_.transient && !target.stored);
    }
    // D16 is the one depth format that every device has.
    add("depth", frame_.depth_format.value_or(layout_.depth_format.value_or(Format::D16_UNORM)),
        frame_.transient);
  }

  void add_passes(std::vector<Step> steps, Plan& plan) const {
    Pass blank;
    for (int view = 0; view < std::ssize(plan.views); ++view) blank.attachments.push_back({view});
    for (Step& step : steps) {
      step.has_depth = true;
      if (plan.operations.empty() || frame_.split) plan.operations.emplace_back(blank);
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

  void add_fields(Checks& checks) const {
    checks.packed_views.assign(all_slots_.begin() + 1, all_slots_.end());
    for (const Field& field : layout_.fields) {
      const bool before = field.is_held_after(Stage::geometry);
      const bool after = has_ambient() && field.is_held_after(Stage::ambient);
      for (size_t i = 0; (before || after) && i < field.components.size(); ++i) {
        FieldLane& lane = checks.lanes.emplace_back(lane_of(field, i));
        if (!before) lane.from = "ambient";
        if (!after && has_ambient()) lane.until = "ambient";
      }
    }
  }

  FieldLane lane_of(const Field& field, size_t index) const {
    const Component& component = field.components[index];
    FieldLane lane{.field = field.name,
                   .kind = component.is_whole_channel ? LaneKind::channel
                           : field.is_integer()       ? LaneKind::integer
                                                      : LaneKind::packed};
    if (field.components.size() > 1) lane.component = (field.is_normal() ? "xyzw" : "rgba")[index];
    if (field.role == Role::class_id) lane.labels = layout_.classes;
    for (const Slice& slice : component.slices) {
      lane.parts.push_back({slice.slot(), slice.channel, slice.shift, slice.bits});
    }
    return lane;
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
    if (frame_.stencil_masked) {
      result.stencil = {Compare::equal, kSurfaceStencil};
    } else {
      result.depth.test = Compare::greater;
    }
    return result;
  }

  std::vector<int> slots_holding(uint32_t channels) const {
    std::vector<int> slots = all_slots_;
    for (int& slot : slots) slot = channels_in_slot(channels, slot) ? slot : kUnused;
    while (!slots.empty() && slots.back() == kUnused) slots.pop_back();
    return slots;
  }

  Step geometry() const {
    Step step{.name = "geometry", .outputs = all_slots_};
    const Program vertex_program =
        common_program({.name = std::string(kMeshMeaning), .precision = frame_.varyings});
    for (const Object& object : scene_.objects) {
      Draw surface = draw_of(Program::wanted(meaning("geometry", object.effect)), object.mesh);
      surface.vertex_program = vertex_program;
      surface.buffer = kMaterials;
      surface.depth = kOpaque;
      if (frame_.stencil_masked) {
        surface.stencil = {Compare::always, kSurfaceStencil, StencilOp::replace};
      }
      step.commands.emplace_back(std::move(surface));
    }
    return step;
  }

  // Opacity travels in the alpha output where it can, and otherwise in the blend constant. Returns
  // the channels that carry it.
  uint32_t set_blending(const Decal& decal, Draw& result) const {
    const uint32_t changed = blendable_decal_channels(layout_, decal.colour_only);
    const uint32_t colour = blendable_decal_channels(layout_, true);
    uint32_t carriers = 0;
    for (const int slot : all_slots_) {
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
    Step step{.name = "decal", .outputs = slots_holding(decal_channels(false))};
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
      step.commands.emplace_back(std::move(result));
    }
    return step;
  }

  Step ambient() const {
    const uint32_t channels = layout_.channels_holding(
        [](const Field& field, const Component&) { return field.written == Stage::ambient; });
    Draw result = lighting_draw("ambient", whole(scene_.size));
    result.constants = {{"intensity", {scene_.ambient}},
                        {"shadow", values(scene_.shadow)},
                        {"channels", values(channels)}};
    return {.name = "ambient",
            .outputs = slots_holding(channels | kAllChannels),
            .inputs = gbuffer_,
            .commands = {result}};
  }

  Step main_light() const {
    Step step{.name = "main light",
              .outputs = {kLighting},
              .inputs = gbuffer_,
              .reads_depth = frame_.position_from_depth || layout_.position_from_depth};
    for (const Light& light : scene_.lights) {
      Draw result = lighting_draw("light", light.area.value_or(whole(scene_.size)));
      const Vec3 to_light = normalized(light.direction);
      result.targets = {{.op = BlendOp::add}};
      result.constants = {
          {"to_light", {to_light.begin(), to_light.end()}},
          {"intensity", {light.intensity}},
          {"view", {scene_.view.begin(), scene_.view.end()}},
          {"spread", {scene_.spread}},
          {"centre", {scene_.size.width / 2.0, scene_.size.height / 2.0}},
          {"depth_to_distance", values(scene_.depth_to_distance[0], scene_.depth_to_distance[1])}};
      step.commands.emplace_back(std::move(result));
    }
    return step;
  }

  Step decode() const {
    Draw result = lighting_draw("decode", whole(scene_.size));
    result.constants["field"] = values(*frame_.decoded_field);
    return {.name = "decoding", .outputs = {kLighting}, .inputs = gbuffer_, .commands = {result}};
  }

  const DeferredFrame& frame_;
  const Scene& scene_;
  const Layout& layout_;
  Shared<Packing> packing_;
  std::vector<int> all_slots_;
  std::vector<int> gbuffer_;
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
    return field.decals && component.is_whole_channel &&
           (!colour_only || field.role == Role::albedo);
  });
}

}  // namespace tileproof
