#include "reference/packing.h"

#include "reference/normals.h"

namespace tileproof::reference {
namespace {

// Half precision cannot count past eight bits with a half step to spare.
double ulp_for(const Fragment& fragment, const Component& component) {
  const Layout& layout = *fragment.plan.layout;
  const bool is_narrow =
      component.bits <= 8 && std::ranges::all_of(component.slices, [&](const Slice& slice) {
        return layout.channel_of(slice).bits <= 8 ||
               layout.channel_of(slice).numeric == Numeric::uint;
      });
  return is_narrow ? ulp_of(fragment.draw.precision) : kSingleUlp;
}

void add_bits(const Layout& layout, const Component& component, std::array<uint32_t, 3> codes,
              ShaderOutputs& outputs) {
  for (const Slice& slice : component.slices) {
    Output& output = outputs[slice.slot()][slice.channel];
    const auto placed = [&](uint32_t code) { return (code & all_ones(slice.bits)) << slice.shift; };
    output = {layout.channel_of(slice), output.ideal | placed(codes[0]),
              output.low | placed(codes[1]), output.high | placed(codes[2])};
    for (uint32_t& code : codes) code = static_cast<uint32_t>(uint64_t{code} >> slice.bits);
  }
}

uint32_t join_bits(const Fragment& fragment, const Component& component,
                   Codes TexelRange::* codes) {
  uint32_t joined = 0;
  int position = 0;
  for (const Slice& slice : component.slices) {
    const uint32_t channel = (fragment.texels[slice.slot()].*codes)[slice.channel];
    joined |= ((channel >> slice.shift) & all_ones(slice.bits)) << position;
    position += slice.bits;
  }
  return joined;
}

Real unpack_component(const Fragment& fragment, const Component& component) {
  const double ulp = ulp_for(fragment, component);
  if (component.is_whole_channel) {
    const Slice& slice = component.slices[0];
    const Real stored = as(ulp, fragment.stored(slice.slot(), slice.channel));
    const bool is_signed = fragment.plan.layout->channel_of(slice).numeric == Numeric::snorm;
    return is_signed ? stored * 0.5 + 0.5 : stored;
  }
  const Real code = Real::between(join_bits(fragment, component, &TexelRange::ideal),
                                  join_bits(fragment, component, &TexelRange::low),
                                  join_bits(fragment, component, &TexelRange::high), ulp);
  return code / all_ones(component.bits);
}

}  // namespace

void clear_gbuffer_outputs(const Layout& layout, ShaderOutputs& outputs) {
  for (size_t slot = 1; slot <= layout.attachments.size(); ++slot) outputs[slot] = {};
}

void pack_field(const Fragment& fragment, const Field& field, const FieldReals& value,
                ShaderOutputs& outputs) {
  const Layout& layout = *fragment.plan.layout;
  if (field.is_integer()) {
    const auto code = static_cast<uint32_t>(value[0].value);
    add_bits(layout, field.components[0], {code, code, code}, outputs);
    return;
  }
  const Real4 parts =
      field.is_normal()
          ? encode_normal(field.encoding, {value[0], value[1], value[2]}, fragment.choices)
          : value;
  for (size_t i = 0; i < field.components.size(); ++i) {
    const Component& component = field.components[i];
    const Real part = as(ulp_for(fragment, component), saturate(parts[i]));
    if (component.is_whole_channel) {
      const Slice& slice = component.slices[0];
      const bool is_signed = layout.channel_of(slice).numeric == Numeric::snorm;
      outputs[slice.slot()][slice.channel] = is_signed ? part * 2 - 1 : part;
      continue;
    }
    const double top = all_ones(component.bits);
    const Real scaled = part * top + 0.5;
    const auto floor = [&](double x) { return static_cast<uint32_t>(std::clamp(x, 0.0, top)); };
    add_bits(layout, component, {floor(scaled.value), floor(scaled.low), floor(scaled.high)},
             outputs);
  }
}

FieldReals unpack_field(const Fragment& fragment, const Field& field) {
  if (field.is_integer()) return {join_bits(fragment, field.components[0], &TexelRange::ideal)};
  Real4 parts;
  for (size_t i = 0; i < field.components.size(); ++i) {
    parts[i] = as(ulp_of(fragment.draw.precision), unpack_component(fragment, field.components[i]));
  }
  if (!field.is_normal()) return parts;
  const Real3 normal = decode_normal(field.encoding, parts);
  return {normal[0], normal[1], normal[2]};
}

}  // namespace tileproof::reference
