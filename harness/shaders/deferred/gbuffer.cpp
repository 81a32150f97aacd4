#include "shaders/deferred/gbuffer.h"

#include <bit>

#include "shaders/deferred/normals.h"

namespace tileproof::reference {
namespace {

constexpr double kLargestInLighting = 4096;

// An engine may take bits apart in floats, where the whole channel's rounding falls on each field.
double slack_in_unpacking(int bits, double ulp) {
  const double code = 1.0 / all_ones(bits);
  return ulp == kSingleUlp ? std::max(code / 16, 8 * kSingleUlp) : code / 3;
}

const Packing& packing_of(const DrawUse& use) {
  use.require(use.meaning().packing.has_value(), "a packing");
  return **use.meaning().packing;
}

void require_slots(const DrawUse& use, const std::vector<int>& views, bool needs_all) {
  const Packing& packing = packing_of(use);
  const size_t count = packing.attachments.size();
  use.require(needs_all ? views.size() == count + 1 : views.size() <= count + 1,
              "a view for each attachment of its packing");
  for (size_t each = 0; each < count; ++each) {
    const size_t slot = packing.slot_of(static_cast<int>(each));
    use.require(slot >= views.size() || views[slot] == kUnused
                    ? !needs_all
                    : use.plan.format_of(views[slot]) == packing.attachments[each].format,
                "views with the formats of its packing");
  }
}

void add_bits(const Packing& packing, const Component& component, CodeRange range,
              ShaderOutputs& outputs) {
  std::array codes{range.ideal, range.low, range.high};
  for (const Slice& slice : component.slices) {
    Output& output = outputs[packing.slot_of(slice.attachment)][slice.channel];
    const auto placed = [&](uint32_t code) { return (code & all_ones(slice.bits)) << slice.shift; };
    output = {packing.channel_of(slice), output.ideal | placed(codes[0]),
              output.low | placed(codes[1]), output.high | placed(codes[2])};
    for (uint32_t& code : codes) code = static_cast<uint32_t>(uint64_t{code} >> slice.bits);
  }
}

}  // namespace

GBufferShader::GBufferShader(const DrawUse& use, Needs needs)
    : packing_(packing_of(use)),
      ulp_(ulp_of(use.meaning().precision)),
      has_relaxed_varyings_(use.draw.vertex_program.meaning().precision == Precision::mediump ||
                            use.meaning().precision == Precision::mediump) {
  require_slots(use, use.step.outputs, false);
  if (needs.gbuffer) require_slots(use, use.step.inputs, true);
  if (packing_.class_in_stencil()) stencil_class_ = use.integer("class_id");
  if (needs.materials) {
    materials_ = &use.buffer();
    const size_t count = materials_->size() / packing_.fields.size();
    const auto is_listed = [&](const Vertex& vertex) { return vertex.material < count; };
    use.require(std::ranges::all_of(use.draw.mesh->vertices, is_listed),
                "each field of each material of its mesh in its buffer");
  }
  const auto is_output = [&](const Slice& slice) {
    if (slice.attachment == kInStencil) return false;
    const int slot = packing_.slot_of(slice.attachment);
    return slot < std::ssize(use.step.outputs) && use.step.outputs[slot] != kUnused;
  };
  for (const Field& field : packing_.fields) {
    const auto has_output = [&](const Component& each) {
      return std::ranges::any_of(each.slices, is_output);
    };
    if (std::ranges::any_of(field.components, has_output)) output_fields_.push_back(&field);
  }
}

// Half precision cannot count past eight bits with a half step to spare.
double GBufferShader::ulp_for(const Field& field, const Component& component) const {
  if (ulp_ == kSingleUlp || field.is_wide) return kSingleUlp;
  const bool is_narrow =
      component.bits <= 8 && std::ranges::all_of(component.slices, [&](const Slice& slice) {
        return packing_.channel_of(slice).bits <= 8 ||
               packing_.channel_of(slice).numeric == Numeric::uint;
      });
  return is_narrow ? ulp_ : kSingleUlp;
}

CodeRange GBufferShader::stored_codes(const Fragment& fragment, const Component& component) const {
  CodeRange joined;
  int position = 0;
  for (const Slice& slice : component.slices) {
    const TexelRange& texel = fragment.input_texel(packing_.slot_of(slice.attachment));
    fragment.is_undefined |= texel.spans_codes(slice.channel);
    const auto piece = [&](const Codes& codes) {
      return ((codes[slice.channel] >> slice.shift) & all_ones(slice.bits)) << position;
    };
    joined = {joined.ideal | piece(texel.ideal), joined.low | piece(texel.low),
              joined.high | piece(texel.high)};
    position += slice.bits;
  }
  return joined;
}

uint32_t GBufferShader::stored_integer(const Fragment& fragment, const Field& field) const {
  return field.lies_in(kInStencil) ? stencil_class_
                                   : stored_codes(fragment, field.components[0]).ideal;
}

bool GBufferShader::is_stored(const Fragment& fragment, const Field& field) const {
  return !field.lies_in(kInLighting) && is_held(field, [&](const Field& selector) {
    return FieldReals{stored_integer(fragment, selector)};
  });
}

bool GBufferShader::is_signed(const Field& field, const Component& component) const {
  return field.is_signed || packing_.channel_of(component.slices[0]).numeric == Numeric::snorm;
}

uint32_t GBufferShader::class_of(const Fragment& fragment) const {
  const Field* field = packing_.field_with(Role::class_id);
  return field ? stored_integer(fragment, *field) : 0;
}

Real GBufferShader::unpack_component(const Fragment& fragment, const Field& field,
                                     const Component& component) const {
  const double ulp = ulp_for(field, component);
  const Slice& slice = component.slices[0];
  Real stored = component.is_whole_channel
                    ? as(ulp, fragment.input(packing_.slot_of(slice.attachment), slice.channel))
                    : decode_bits(field, component.bits, stored_codes(fragment, component), ulp);
  if (field.encoding == Encoding::floating) return stored;
  if (packing_.engine_functions && !component.is_whole_channel && !field.own)
    stored = stored.widened(slack_in_unpacking(component.bits, ulp));
  const bool is_centred = component.is_whole_channel && is_signed(field, component);
  return value_in_range(field, is_centred ? stored * 0.5 + 0.5 : stored);
}

FieldReals GBufferShader::unpack(const Fragment& fragment, const Field& field) const {
  if (!is_stored(fragment, field)) return {};
  if (field.is_integer()) return {stored_integer(fragment, field)};
  Real4 parts;
  if (field.encoding == Encoding::rgb9e5) {
    const auto codes = [&](int i) { return stored_codes(fragment, field.components[i]); };
    parts = decode_rgb9e5({codes(0), codes(1), codes(2), codes(3)});
    return {held_as(field, parts[0]), held_as(field, parts[1]), held_as(field, parts[2])};
  }
  for (size_t i = 0; i < field.components.size(); ++i) {
    parts[i] = held_as(field, unpack_component(fragment, field, field.components[i]));
  }
  if (!field.is_normal()) return parts;
  Real3 normal = decode_normal(field.encoding, parts);
  // The shader normalises what an engine's function gives, which may have done so already.
  if (packing_.engine_functions && field.encoding != Encoding::octahedral) {
    for (Real& each : normal) each = each.widened(2 * each.ulp * each.magnitude());
  }
  return {normal[0], normal[1], normal[2]};
}

void GBufferShader::pack_field(const Fragment& fragment, const Field& field,
                               const FieldReals& value, ShaderOutputs& outputs) const {
  if (field.is_integer()) {
    const auto code = static_cast<uint32_t>(value[0].value);
    add_bits(packing_, field.components[0], {code, code, code}, outputs);
    return;
  }
  if (field.encoding == Encoding::rgb9e5) {
    const std::array<CodeRange, 4> codes = encode_rgb9e5(value, fragment.choices);
    for (size_t i = 0; i < codes.size(); ++i)
      add_bits(packing_, field.components[i], codes[i], outputs);
    return;
  }
  const Real4 parts =
      field.is_normal()
          ? encode_normal(field.encoding, {value[0], value[1], value[2]}, fragment.choices)
          : value;
  const bool is_float = field.encoding == Encoding::floating;
  for (size_t i = 0; i < field.components.size(); ++i) {
    const Component& component = field.components[i];
    const Real given = as(ulp_for(field, component), parts[i]);
    const Real part = is_float ? given : share_of_range(field, given);
    if (!component.is_whole_channel) {
      add_bits(packing_, component, encode_bits(field, component.bits, part, fragment.choices),
               outputs);
      continue;
    }
    const Slice& slice = component.slices[0];
    outputs[packing_.slot_of(slice.attachment)][slice.channel] =
        !is_float && is_signed(field, component) ? part * 2 - 1 : part;
  }
}

FieldReals GBufferShader::unit_vector(const Real3& vector) {
  const Real3 unit = normalize(vector);
  return {unit[0], unit[1], unit[2]};
}

const Codes& GBufferShader::material_entry(const Fragment& fragment, const Field& field) const {
  const size_t first = fragment.primitive.material * packing_.fields.size();
  return (*materials_)[first + (&field - packing_.fields.data())];
}

FieldReals GBufferShader::material_value(const Fragment& fragment, const Field& field) const {
  if (field.lies_in(kInStencil)) return {stencil_class_};
  const Codes& entry = material_entry(fragment, field);
  if (field.is_integer()) {
    fragment.is_undefined |= entry[0] > all_ones(field.components[0].bits);
    return {entry[0]};
  }
  FieldReals value;
  for (size_t c = 0; c < value.size(); ++c) {
    const auto number = std::bit_cast<float>(entry[c]);
    fragment.is_undefined |= number != 0 && !std::isnormal(number);
    value[c] = held_as(field, Real(number, 0, kSingleUlp));
  }
  const Point centre{fragment.x + 0.5, fragment.y + 0.5};
  if (field.role == Role::depth) return {saturate(value[0] + fragment.primitive.depth(centre))};
  if (!field.is_normal()) return value;
  Real3 direction{value[0], value[1], value[2]};
  if (field.role == Role::normal) {
    const Real3 mesh = fragment.primitive.normal(centre);
    for (int c = 0; c < 3; ++c) {
      // A relaxed varying is rounded at each vertex and while it is interpolated.
      const double error = has_relaxed_varyings_ && !mesh[c].is_exact() ? 4 * kHalfUlp : 0;
      direction[c] = direction[c] + narrowed(mesh[c].widened(error));
    }
  }
  return unit_vector(direction);
}

void GBufferShader::pass_through_all_but(uint32_t channels, const Fragment& fragment,
                                         ShaderOutputs& outputs) const {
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
  result.class_id = class_of(fragment);
  for (Real* number : {&result.smoothness, &result.metallic, result.albedo.data(),
                       &result.albedo[1], &result.albedo[2]}) {
    number->ulp = ulp_;
  }
  for (const Field& field : packing_.fields) {
    const Role role = field.role_for(result.class_id);
    if (role == Role::none || role == Role::class_id || !is_stored(fragment, field)) continue;
    FieldReals value = unpack(fragment, field);
    for (size_t c = 0; field.is_wide && role != Role::depth && c < value.size(); ++c)
      value[c] = narrowed(min(max(value[c], -kLargestInLighting), kLargestInLighting));
    const auto colour = [&] {
      return field.size() == 1 ? Real3{value[0], value[0], value[0]}
                               : Real3{value[0], value[1], value[2]};
    };
    switch (role) {
      case Role::albedo: result.albedo = colour(); break;
      case Role::normal: result.normal = {value[0], value[1], value[2]}; break;
      case Role::smoothness: result.smoothness = value[0]; break;
      case Role::metallic: result.metallic = value[0]; break;
      case Role::translucency: result.translucency = value[0]; break;
      case Role::anisotropy: result.anisotropy = value[0]; break;
      case Role::occlusion: result.occlusion = value[0]; break;
      case Role::shadow: result.shadow = value[0]; break;
      case Role::roughness: result.smoothness = 1 - value[0]; break;
      case Role::specular: result.specular = colour(); break;
      case Role::emissive: result.emissive = colour(); break;
      case Role::depth: result.depth = value[0]; break;
      case Role::none:
      case Role::class_id: break;
    }
  }
  return result;
}

}  // namespace tileproof::reference
