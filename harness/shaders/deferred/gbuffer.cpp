#include "shaders/deferred/gbuffer.h"

#include <bit>

#include "shaders/deferred/normals.h"

namespace tileproof::reference {
namespace {

const Packing& packing_of(const DrawUse& use) {
  use.require(use.meaning().packing.has_value(), "a packing");
  return **use.meaning().packing;
}

void require_slots(const DrawUse& use, const std::vector<int>& views, bool needs_all) {
  const std::vector<Packing::Target>& targets = packing_of(use).attachments;
  use.require(needs_all ? views.size() == targets.size() + 1 : views.size() <= targets.size() + 1,
              "a view for each attachment of its packing");
  for (size_t slot = 1; slot < views.size(); ++slot) {
    use.require(views[slot] == kUnused
                    ? !needs_all
                    : use.plan.format_of(views[slot]) == targets[slot - 1].format,
                "views with the formats of its packing");
  }
}

void add_bits(const Packing& packing, const Component& component, std::array<uint32_t, 3> codes,
              ShaderOutputs& outputs) {
  for (const Slice& slice : component.slices) {
    Output& output = outputs[slice.slot()][slice.channel];
    const auto placed = [&](uint32_t code) { return (code & all_ones(slice.bits)) << slice.shift; };
    output = {packing.channel_of(slice), output.ideal | placed(codes[0]),
              output.low | placed(codes[1]), output.high | placed(codes[2])};
    for (uint32_t& code : codes) code = static_cast<uint32_t>(uint64_t{code} >> slice.bits);
  }
}

uint32_t join_bits(const Fragment& fragment, const Component& component,
                   Codes TexelRange::* codes) {
  uint32_t joined = 0;
  int position = 0;
  for (const Slice& slice : component.slices) {
    const TexelRange& texel = fragment.input_texel(slice.slot());
    fragment.is_undefined |= texel.spans_codes(slice.channel);
    const uint32_t channel = (texel.*codes)[slice.channel];
    joined |= ((channel >> slice.shift) & all_ones(slice.bits)) << position;
    position += slice.bits;
  }
  return joined;
}

}  // namespace

GBufferShader::GBufferShader(const DrawUse& use, Needs needs)
    : packing_(packing_of(use)),
      ulp_(ulp_of(use.meaning().precision)),
      has_relaxed_varyings_(use.draw.vertex_program.meaning().precision == Precision::mediump ||
                            use.meaning().precision == Precision::mediump) {
  require_slots(use, use.step.outputs, false);
  if (needs.gbuffer) require_slots(use, use.step.inputs, true);
  if (needs.materials) {
    materials_ = &use.buffer();
    const size_t count = materials_->size() / packing_.fields.size();
    const auto is_listed = [&](const Vertex& vertex) { return vertex.material < count; };
    use.require(std::ranges::all_of(use.draw.mesh->vertices, is_listed),
                "each field of each material of its mesh in its buffer");
  }
  const auto is_output = [&](const Slice& slice) {
    return slice.slot() < std::ssize(use.step.outputs) && use.step.outputs[slice.slot()] != kUnused;
  };
  for (const Field& field : packing_.fields) {
    const auto has_output = [&](const Component& each) {
      return std::ranges::any_of(each.slices, is_output);
    };
    if (std::ranges::any_of(field.components, has_output)) output_fields_.push_back(&field);
  }
}

// Half precision cannot count past eight bits with a half step to spare.
double GBufferShader::ulp_for(const Component& component) const {
  if (ulp_ == kSingleUlp) return ulp_;
  const bool is_narrow =
      component.bits <= 8 && std::ranges::all_of(component.slices, [&](const Slice& slice) {
        return packing_.channel_of(slice).bits <= 8 ||
               packing_.channel_of(slice).numeric == Numeric::uint;
      });
  return is_narrow ? ulp_ : kSingleUlp;
}

Real GBufferShader::unpack_component(const Fragment& fragment, const Component& component) const {
  const double ulp = ulp_for(component);
  if (component.is_whole_channel) {
    const Slice& slice = component.slices[0];
    const Real stored = as(ulp, fragment.input(slice.slot(), slice.channel));
    return packing_.channel_of(slice).numeric == Numeric::snorm ? stored * 0.5 + 0.5 : stored;
  }
  const Real code = Real::between(join_bits(fragment, component, &TexelRange::ideal),
                                  join_bits(fragment, component, &TexelRange::low),
                                  join_bits(fragment, component, &TexelRange::high), ulp);
  return code / all_ones(component.bits);
}

FieldReals GBufferShader::unpack(const Fragment& fragment, const Field& field) const {
  if (field.is_integer()) return {join_bits(fragment, field.components[0], &TexelRange::ideal)};
  Real4 parts;
  for (size_t i = 0; i < field.components.size(); ++i) {
    parts[i] = narrowed(unpack_component(fragment, field.components[i]));
  }
  if (!field.is_normal()) return parts;
  const Real3 normal = decode_normal(field.encoding, parts);
  return {normal[0], normal[1], normal[2]};
}

void GBufferShader::pack_field(const Fragment& fragment, const Field& field,
                               const FieldReals& value, ShaderOutputs& outputs) const {
  if (field.is_integer()) {
    const auto code = static_cast<uint32_t>(value[0].value);
    add_bits(packing_, field.components[0], {code, code, code}, outputs);
    return;
  }
  const Real4 parts =
      field.is_normal()
          ? encode_normal(field.encoding, {value[0], value[1], value[2]}, fragment.choices)
          : value;
  for (size_t i = 0; i < field.components.size(); ++i) {
    const Component& component = field.components[i];
    const Real part = as(ulp_for(component), saturate(parts[i]));
    if (component.is_whole_channel) {
      const Slice& slice = component.slices[0];
      const bool is_signed = packing_.channel_of(slice).numeric == Numeric::snorm;
      outputs[slice.slot()][slice.channel] = is_signed ? part * 2 - 1 : part;
      continue;
    }
    const double top = all_ones(component.bits);
    const Real scaled = part * top + 0.5;
    const auto floor = [&](double x) {
      return static_cast<uint32_t>(x > 0 ? std::min(x, top) : 0);
    };
    add_bits(packing_, component, {floor(scaled.value), floor(scaled.low), floor(scaled.high)},
             outputs);
  }
}

FieldReals GBufferShader::unit_vector(const Real3& vector) {
  const Real3 unit = normalize(vector);
  return {unit[0], unit[1], unit[2]};
}

FieldReals GBufferShader::material_value(const Fragment& fragment, const Field& field) const {
  const size_t first = fragment.primitive.material * packing_.fields.size();
  const Codes& entry = (*materials_)[first + (&field - packing_.fields.data())];
  if (field.is_integer()) {
    fragment.is_undefined |= entry[0] > all_ones(field.components[0].bits);
    return {entry[0]};
  }
  FieldReals value;
  for (size_t c = 0; c < value.size(); ++c) {
    const auto number = std::bit_cast<float>(entry[c]);
    fragment.is_undefined |= number != 0 && !std::isnormal(number);
    value[c] = narrowed(Real(number, 0, kSingleUlp));
  }
  if (!field.is_normal()) return value;
  Real3 direction{value[0], value[1], value[2]};
  if (field.role == Role::normal) {
    const Real3 mesh = fragment.primitive.normal({fragment.x + 0.5, fragment.y + 0.5});
    for (int c = 0; c < 3; ++c) {
      // A relaxed varying is rounded at each vertex and while it is interpolated.
      const double error = has_relaxed_varyings_ && !mesh[c].is_exact() ? 4 * kHalfUlp : 0;
      direction[c] = direction[c] + narrowed(mesh[c].widened(error));
    }
  }
  return unit_vector(direction);
}

void GBufferShader::pass_through_all_but(uint32_t channels, const Fragment& fragment,
                                         ShaderOutputs& outputs) {
  each_channel(fragment, channels, [&](int slot, int c, bool is_chosen) {
    const FormatInfo& format = *fragment.wiring.inputs[slot].format;
    if (is_chosen || c >= format.channel_count) return;
    const TexelRange& texel = fragment.input_texel(slot);
    Output& output = outputs[slot][c];
    fragment.is_undefined |= output.is_code() && texel.spans_codes(c);
    output = output.is_code()
                 ? Output(format.channels[c], texel.ideal[c], texel.low[c], texel.high[c])
                 : Output(fragment.input(slot, c));
  });
}

Surface GBufferShader::surface(const Fragment& fragment) const {
  Surface result;
  if (const Field* class_field = packing_.field_with(Role::class_id)) {
    result.class_id = join_bits(fragment, class_field->components[0], &TexelRange::ideal);
  }
  for (Real* number : {&result.smoothness, &result.metallic, result.albedo.data(),
                       &result.albedo[1], &result.albedo[2]}) {
    number->ulp = ulp_;
  }
  for (const Field& field : packing_.fields) {
    const Role role = field.role_for(result.class_id);
    if (role == Role::none || role == Role::class_id) continue;
    const FieldReals value = unpack(fragment, field);
    switch (role) {
      case Role::albedo: result.albedo = {value[0], value[1], value[2]}; break;
      case Role::normal: result.normal = {value[0], value[1], value[2]}; break;
      case Role::smoothness: result.smoothness = value[0]; break;
      case Role::metallic: result.metallic = value[0]; break;
      case Role::translucency: result.translucency = value[0]; break;
      case Role::anisotropy: result.anisotropy = value[0]; break;
      case Role::occlusion: result.occlusion = value[0]; break;
      case Role::shadow: result.shadow = value[0]; break;
      case Role::none:
      case Role::class_id: break;
    }
  }
  return result;
}

}  // namespace tileproof::reference
