// The deferred renderer's fragment programs.
#include <bit>

#include "reference/lighting.h"
#include "reference/packing.h"

namespace tileproof::reference {
namespace {

FieldReals unit_vector(const Real3& vector) {
  const Real3 unit = normalize(vector);
  return {unit[0], unit[1], unit[2]};
}

class Shader {
 public:
  Shader(const Fragment& fragment, ShaderOutputs& outputs)
      : fragment_(fragment),
        layout_(*fragment.plan.layout),
        constants_(fragment.draw.constants),
        ulp_(ulp_of(fragment.draw.precision)),
        outputs_(outputs) {}

  void geometry() {
    outputs_[0] = {Real(0), Real(0), Real(0), Real(1)};
    pack(Stage::geometry, [&](const Field& field) { return material_value(field); });
  }

  void decal() {
    pack(Stage::geometry, [&](const Field& field) { return material_value(field); });
    each_channel([&](int slot, int c, bool chosen) {
      if (chosen) outputs_[slot][c] = Real(constants_.amount);
    });
  }

  void decal_fetch() {
    const Real opacity = as(ulp_, constants_.amount);
    pack(Stage::geometry, [&](const Field& field) {
      FieldReals value = unpack_field(fragment_, field);
      if (!field.decals) return value;
      const FieldReals decal = material_value(field);
      if (field.is_integer()) return opacity.value >= 0.5 ? decal : value;
      for (size_t c = 0; c < value.size(); ++c) value[c] = mix(value[c], decal[c], opacity);
      return field.is_normal() ? unit_vector({value[0], value[1], value[2]}) : value;
    });
    pass_other_channels_through();
  }

  Real shadow_here() const {
    if (constants_.flags & kSweepsShadow) {
      return Real((fragment_.x + 97 * fragment_.y) % 509, 0, kSingleUlp) / 508;
    }
    if (!(constants_.flags & kCastsShadow)) return 1;
    return Real(shadow_level(fragment_.x, fragment_.y), 0, kSingleUlp) / 31;
  }

  void ambient() {
    const Real3 colour = sky_light(surface(), as(ulp_, constants_.amount));
    outputs_[0] = {colour[0], colour[1], colour[2], Real(1)};
    const Real shadow = as(ulp_, shadow_here());
    pack(Stage::ambient, [&](const Field& field) {
      return field.written == Stage::ambient ? FieldReals{shadow} : unpack_field(fragment_, field);
    });
    pass_other_channels_through();
  }

  void light() {
    const auto offset = [&](int pixel, float centre) {
      return Real(pixel + 0.5 - centre, 0, kSingleUlp) * constants_.spread;
    };
    const Real3 to_eye{constants_.view[0] - offset(fragment_.x, constants_.centre[0]),
                       constants_.view[1] + offset(fragment_.y, constants_.centre[1]),
                       Real(constants_.view[2], 0, kSingleUlp)};
    Real intensity(constants_.amount, 0, kSingleUlp);
    if (fragment_.step.reads_depth) {
      const auto [scale, limit] = constants_.depth_to_distance;
      const Real distance = scale / (limit - fragment_.stored(fragment_.depth_attachment, 0));
      const Real3 position{to_eye[0] * distance, to_eye[1] * distance, to_eye[2] * distance};
      intensity = intensity * (32 / length_squared(position));
    }
    const Surface lit = surface();
    const auto [x, y, z] = constants_.light;
    const Real3 colour = reflected_light(lit, narrowed({x, y, z}), narrowed(normalize(to_eye)));
    for (int c = 0; c < 3; ++c) outputs_[0][c] = as(kSingleUlp, colour[c] * lit.shadow) * intensity;
    outputs_[0][3] = Real(0);
  }

  void decode() {
    const Field& field = layout_.fields[constants_.seed];
    FieldReals value = unpack_field(fragment_, field);
    if (field.is_integer()) {
      const auto whole = static_cast<uint32_t>(value[0].value);
      value = {whole % 65536, whole >> 16};
    }
    outputs_[0] = {value[0], value[1], value[2], value[3]};
  }

 private:
  Real3 narrowed(const Real3& v) const { return {as(ulp_, v[0]), as(ulp_, v[1]), as(ulp_, v[2])}; }

  FieldReals material_value(const Field& field) const {
    const size_t first = fragment_.triangle.material() * layout_.fields.size();
    const Codes& word = (*fragment_.plan.material_words)[first + (&field - layout_.fields.data())];
    if (field.is_integer()) return {word[0]};
    FieldReals value;
    for (size_t c = 0; c < value.size(); ++c) {
      value[c] = as(ulp_, Real(std::bit_cast<float>(word[c]), 0, kSingleUlp));
    }
    if (!field.is_normal()) return value;
    Real3 direction{value[0], value[1], value[2]};
    if (field.role == Role::normal) {
      const Real3 mesh = fragment_.triangle.normal({fragment_.x + 0.5, fragment_.y + 0.5});
      const bool relaxed = fragment_.draw.vertex_stage == VertexStage::mediump_varyings ||
                           fragment_.draw.precision == Precision::mediump;
      for (int c = 0; c < 3; ++c) {
        // A relaxed varying is rounded at each vertex and while it is interpolated.
        const double error = relaxed && !mesh[c].is_exact() ? 4 * kHalfUlp : 0;
        direction[c] = direction[c] + as(ulp_, mesh[c].widened(error));
      }
    }
    return unit_vector(direction);
  }

  template <class ValueOf>
  void pack(Stage stage, ValueOf value_of) {
    clear_gbuffer_outputs(layout_, outputs_);
    for (const Field& field : layout_.fields) {
      if (field.is_held_after(stage) && is_output(field)) {
        pack_field(fragment_, field, value_of(field), outputs_);
      }
    }
  }

  bool is_output(const Field& field) const {
    for (const Component& component : field.components) {
      for (const Slice& slice : component.slices) {
        if (fragment_.step.writes(slice.slot())) return true;
      }
    }
    return false;
  }

  template <class Visit>
  void each_channel(Visit visit) const {
    for (const int slot : fragment_.step.outputs) {
      for (int c = 0; slot > 0 && c < 4; ++c) {
        visit(slot, c, (channels_in_slot(constants_.channels, slot) >> c) & 1);
      }
    }
  }

  void pass_other_channels_through() {
    each_channel([&](int slot, int c, bool chosen) {
      if (chosen || c >= fragment_.format(slot).channel_count) return;
      const TexelRange& texel = fragment_.texels[slot];
      Output& output = outputs_[slot][c];
      const Channel& channel = fragment_.format(slot).channels[c];
      output = output.is_code ? Output(channel, texel.ideal[c], texel.low[c], texel.high[c])
                              : Output(fragment_.stored(slot, c));
    });
  }

  Surface surface() const {
    Surface result;
    if (const Field* class_field = layout_.field_with(Role::class_id)) {
      result.class_id = static_cast<uint32_t>(unpack_field(fragment_, *class_field)[0].value);
    }
    for (Real* number : {&result.smoothness, &result.metallic, result.albedo.data(),
                         &result.albedo[1], &result.albedo[2]}) {
      number->ulp = ulp_;
    }
    for (const Field& field : layout_.fields) {
      const Role role = field.role_for(result.class_id);
      if (role == Role::none || role == Role::class_id) continue;
      const FieldReals value = unpack_field(fragment_, field);
      switch (role) {
        case Role::albedo: result.albedo = {value[0], value[1], value[2]}; break;
        case Role::normal: result.normal = {value[0], value[1], value[2]}; break;
        case Role::smoothness: result.smoothness = value[0]; break;
        case Role::metallic: result.metallic = value[0]; break;
        case Role::translucency: result.translucency = value[0]; break;
        case Role::anisotropy: result.anisotropy = value[0]; break;
        case Role::occlusion: result.occlusion = value[0]; break;
        default: result.shadow = value[0];
      }
    }
    return result;
  }

  const Fragment& fragment_;
  const Layout& layout_;
  const Constants& constants_;
  double ulp_;
  ShaderOutputs& outputs_;
};

}  // namespace

void shade_deferred(const Fragment& fragment, ShaderOutputs& outputs) {
  Shader shader(fragment, outputs);
  switch (fragment.draw.program) {
    case Program::geometry: return shader.geometry();
    case Program::decal: return shader.decal();
    case Program::decal_fetch: return shader.decal_fetch();
    case Program::ambient: return shader.ambient();
    case Program::light: return shader.light();
    default: return shader.decode();
  }
}

}  // namespace tileproof::reference
