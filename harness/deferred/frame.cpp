#include "deferred/frame.h"

#include <bit>
#include <numeric>

#include "plan/meshes.h"

namespace tileproof {
namespace {

constexpr Vec4 kBackground{0.0078125, 0.01171875, 0.0234375, 1};
// Behind every surface and in front of the cleared depth, so that lighting skips the background.
constexpr double kLightDepth = 0.998;
constexpr uint8_t kSurfaceStencil = 0x41;
constexpr uint8_t kAlpha = 8;

std::array<float, 3> to_floats(const Vec3& v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

FieldValue value_for(const Field& field, const Material& material, uint32_t class_id,
                     Random& random) {
  switch (field.role_for(class_id)) {
    case Role::albedo: return {material.albedo[0], material.albedo[1], material.albedo[2]};
    case Role::class_id: return {static_cast<double>(class_id)};
    case Role::normal: return {material.normal[0], material.normal[1], material.normal[2]};
    case Role::smoothness: return {material.smoothness};
    case Role::metallic: return {material.metallic};
    case Role::translucency: return {material.translucency};
    case Role::anisotropy: return {material.anisotropy};
    case Role::occlusion: return {material.occlusion};
    default: break;
  }
  if (field.is_integer()) {
    return {static_cast<double>(random.next() & all_ones(field.components[0].bits))};
  }
  if (!field.class_roles.empty()) return {material.unused};
  if (field.is_normal()) return {random.between(-1, 1), random.between(-1, 1), 1};
  return {random.between(0, 1), random.between(0, 1), random.between(0, 1), random.between(0, 1)};
}

class Lowering {
 public:
  explicit Lowering(const Frame& frame)
      : frame_(frame), scene_(frame.scene), layout_(*frame.layout) {
    all_slots_.resize(layout_.attachments.size() + 1);
    std::iota(all_slots_.begin(), all_slots_.end(), 0);
    gbuffer_ = all_slots_;
    gbuffer_[kLighting] = kUnused;
  }

  Plan plan() const {
    Plan plan{.size = scene_.size,
              .samples = frame_.samples,
              .layout = &layout_,
              .material_words = material_words()};
    add_attachments(plan);
    std::vector<Step> steps{geometry()};
    if (!frame_.decals.empty()) steps.push_back(decals());
    if (!frame_.decoded_field || layout_.fields[*frame_.decoded_field].written == Stage::ambient) {
      steps.push_back(ambient());
    }
    steps.push_back(frame_.decoded_field ? decode() : main_light());
    for (Step& step : steps) {
      step.has_depth = true;
      step.checkpoint = true;
      if (plan.passes.empty() || frame_.split) {
        plan.passes.push_back({.ops = std::vector<Ops>(plan.attachments.size()),
                               .split = frame_.split.value_or(Split::pass)});
      }
      plan.passes.back().steps.push_back(std::move(step));
    }
    for (int i = 0; i < plan.attachment_count(); ++i) {
      const Vec4 clear = i == kLighting ? kBackground : Vec4{i == plan.depth() ? 1.0 : 0.0};
      plan.passes.front().ops[i] = {.load = Load::clear, .clear = clear};
      if (plan.attachments[i].transient) plan.passes.back().ops[i].store = Store::dont_care;
    }
    return plan;
  }

 private:
  void add_attachments(Plan& plan) const {
    if (frame_.decoded_field) {
      plan.attachments.push_back(
          {"decoded " + layout_.fields[*frame_.decoded_field].name, Format::R32G32B32A32_SFLOAT});
    } else {
      plan.attachments.push_back(
          {.name = "lighting",
           .format = layout_.lighting_format,
           .transient = frame_.transient && frame_.resolve == Resolve::in_pass,
           .resolve = frame_.resolve});
    }
    for (const Layout::Target& target : layout_.attachments) {
      plan.attachments.push_back({target.name, target.format, frame_.transient && !target.stored});
    }
    // D16 is the one depth format that every device has.
    plan.add_depth(frame_.depth_format.value_or(layout_.depth_format.value_or(Format::D16_UNORM)));
    for (int i = plan.depth(); i < plan.attachment_count(); ++i) {
      plan.attachments[i].transient = frame_.transient;
    }
  }

  std::vector<Codes> material_words() const {
    std::vector<Codes> words;
    words.reserve((scene_.materials->size() + frame_.decals.size()) * layout_.fields.size());
    uint32_t seed = 0;
    const auto add = [&](const Material& material) {
      const std::vector<FieldValue> values = field_values(layout_, material, seed++);
      for (size_t f = 0; f < values.size(); ++f) {
        Codes& word = words.emplace_back();
        for (size_t c = 0; c < word.size(); ++c) {
          word[c] = layout_.fields[f].is_integer()
                        ? static_cast<uint32_t>(values[f][c])
                        : std::bit_cast<uint32_t>(static_cast<float>(values[f][c]));
        }
      }
    };
    for (const Material& material : *scene_.materials) add(material);
    for (const Decal& decal : frame_.decals) add(decal.material);
    return words;
  }

  Draw draw(Program program, Shared<Mesh> mesh) const {
    return {.program = program,
            .mesh = std::move(mesh),
            .precision = frame_.precision.value_or(layout_.precisions.front())};
  }

  Draw lighting_draw(Program program, Rect area) const {
    Draw result = draw(program, FlatMesh(scene_.size).quad(area, kLightDepth));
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
    for (const Object& object : scene_.objects) {
      Draw surface = draw(Program::geometry, object.mesh);
      surface.effect = object.effect;
      surface.vertex_stage = frame_.vertex_stage;
      surface.depth = {Compare::less, true};
      if (frame_.stencil_masked) {
        surface.stencil = {Compare::always, kSurfaceStencil, StencilOp::replace};
      }
      step.commands.emplace_back(std::move(surface));
    }
    return step;
  }

  // Opacity travels in the alpha output where it can, and otherwise in the blend constant.
  void set_blending(const Decal& decal, Draw& result) const {
    const uint32_t changed = blendable_decal_channels(layout_, decal.colour_only);
    const uint32_t colour = blendable_decal_channels(layout_, true);
    for (const int slot : all_slots_) {
      Target& target = result.targets.emplace_back(Target{channels_in_slot(changed, slot)});
      if (target.mask == 0) continue;
      const bool alpha_is_free = !(target.mask & kAlpha);
      const bool by_alpha = alpha_is_free && channels_in_slot(colour, slot);
      if (by_alpha) result.constants.channels |= uint32_t{kAlpha} << (4 * slot);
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
  }

  uint32_t decal_channels(bool colour_only) const {
    return layout_.channels_holding([&](const Field& field, const Component&) {
      return field.decals && (!colour_only || field.role == Role::albedo);
    });
  }

  Step decals() const {
    Step step{
        .name = "decal", .outputs = slots_holding(decal_channels(false)), .stage = Stage::decals};
    auto material = static_cast<uint32_t>(scene_.materials->size());
    for (const Decal& decal : frame_.decals) {
      const bool fetches = decal.method == DecalMethod::fetch;
      Draw result = draw(fetches ? Program::decal_fetch : Program::decal,
                         FlatMesh(scene_.size).quad(decal.area, decal.depth, material++));
      result.depth = {Compare::less, decal.writes_depth};
      result.constants.amount = static_cast<float>(decal.opacity);
      if (fetches) {
        step.inputs = gbuffer_;
        result.constants.channels = decal_channels(decal.colour_only);
      } else {
        set_blending(decal, result);
      }
      step.commands.emplace_back(std::move(result));
    }
    return step;
  }

  Step ambient() const {
    Draw result = lighting_draw(Program::ambient, whole(scene_.size));
    result.constants.amount = static_cast<float>(scene_.ambient);
    result.constants.flags = scene_.shadows ? kCastsShadow : 0;
    result.constants.channels = layout_.channels_holding(
        [](const Field& field, const Component&) { return field.written == Stage::ambient; });
    return {.name = "ambient",
            .outputs = slots_holding(result.constants.channels | 15),
            .inputs = gbuffer_,
            .commands = {result},
            .stage = Stage::ambient};
  }

  Step main_light() const {
    Step step{.name = "main light",
              .outputs = {kLighting},
              .inputs = gbuffer_,
              .reads_depth = frame_.position_from_depth || layout_.position_from_depth,
              .stage = Stage::main_light};
    for (const Light& light : scene_.lights) {
      Draw result = lighting_draw(Program::light, light.area.value_or(whole(scene_.size)));
      result.targets = {{.op = BlendOp::add}};
      result.constants = {.light = to_floats(normalized(light.direction)),
                          .amount = static_cast<float>(light.intensity),
                          .view = to_floats(scene_.view),
                          .spread = static_cast<float>(scene_.spread),
                          .centre = {scene_.size.width / 2.0F, scene_.size.height / 2.0F},
                          .depth_to_distance = scene_.depth_to_distance};
      step.commands.emplace_back(std::move(result));
    }
    return step;
  }

  Step decode() const {
    Draw result = lighting_draw(Program::decode, whole(scene_.size));
    result.constants.seed = static_cast<uint32_t>(*frame_.decoded_field);
    return {.name = "decoding",
            .outputs = {kLighting},
            .inputs = gbuffer_,
            .commands = {result},
            .stage = layout_.fields[*frame_.decoded_field].written};
  }

  const Frame& frame_;
  const Scene& scene_;
  const Layout& layout_;
  std::vector<int> all_slots_;
  std::vector<int> gbuffer_;
};

}  // namespace

Plan plan_of(const Frame& frame) { return Lowering(frame).plan(); }

std::vector<FieldValue> field_values(const Layout& layout, const Material& material,
                                     uint32_t seed) {
  if (!material.fields.empty()) return material.fields;
  const Field* class_field = layout.field_with(Role::class_id);
  const uint32_t class_id =
      class_field ? material.class_id & all_ones(class_field->components[0].bits) : 0;
  Random random(seed);
  std::vector<FieldValue> values;
  values.reserve(layout.fields.size());
  for (const Field& field : layout.fields) {
    values.push_back(value_for(field, material, class_id, random));
  }
  return values;
}

uint32_t blendable_decal_channels(const Layout& layout, bool colour_only) {
  return layout.channels_holding([&](const Field& field, const Component& component) {
    return field.decals && component.is_whole_channel &&
           (!colour_only || field.role == Role::albedo);
  });
}

}  // namespace tileproof
