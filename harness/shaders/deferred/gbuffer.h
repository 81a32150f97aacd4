#pragma once

#include "reference/shader.h"
#include "shaders/deferred/codes.h"
#include "shaders/deferred/lighting.h"

namespace tileproof::reference {

// An integer in the first entry, components, or a unit vector.
using FieldReals = Real4;

// What the deferred programs' meanings share: fields to channels and back, by interpreting the
// packing that their shaders were generated from.
class GBufferShader : public FragmentShader {
 public:
  bool is_alike_in_each_cell() const override { return true; }

 protected:
  struct Needs {
    bool gbuffer = false;
    bool materials = false;
  };

  GBufferShader(const DrawUse& use, Needs needs);

  const Packing& packing() const { return packing_; }
  // Converted to the precision under test.
  Real narrowed(const Real& x) const { return as(ulp_, x); }

  Outputs& light_in(ShaderOutputs& outputs) const { return outputs[packing_.lighting_location]; }

  // Whether its conditions hold for the values that `value_of` gives of other fields.
  template <class ValueOf>
  bool is_held(const Field& field, ValueOf value_of) const {
    return std::ranges::all_of(field.when, [&](const Field::Condition& each) {
      return each.match.holds(
          static_cast<uint32_t>(value_of(packing_.fields[each.field])[0].value));
    });
  }

  // Zero where its conditions do not hold.
  FieldReals unpack(const Fragment& fragment, const Field& field) const;
  uint32_t class_of(const Fragment& fragment) const;
  const Codes& material_entry(const Fragment& fragment, const Field& field) const;
  Surface surface(const Fragment& fragment) const;
  FieldReals material_value(const Fragment& fragment, const Field& field) const;

  // Fills the G-buffer's outputs with the fields that they hold after a stage.
  template <class ValueOf>
  void pack(const Fragment& fragment, Stage stage, ShaderOutputs& outputs, ValueOf value_of) const {
    for (int each = 0; each < std::ssize(packing_.attachments); ++each)
      outputs[packing_.slot_of(each)] = {};
    for (const Field* field : output_fields_) {
      if (field->is_held_after(stage) && is_held(*field, value_of))
        pack_field(fragment, *field, value_of(*field), outputs);
    }
  }

  // Visits each channel of each G-buffer output, and says whether it is among `channels`.
  template <class Visit>
  void each_channel(const Fragment& fragment, uint32_t channels, Visit visit) const {
    for (int slot = 0; slot < std::ssize(fragment.wiring.outputs); ++slot) {
      if (slot == packing_.lighting_location) continue;
      for (int c = 0; fragment.wiring.outputs[slot].is_used() && c < 4; ++c) {
        visit(slot, c, (channels_in_slot(channels, slot) >> c) & 1);
      }
    }
  }

  // Writes back as they were read all channels but these.
  void pass_through_all_but(uint32_t channels, const Fragment& fragment,
                            ShaderOutputs& outputs) const;
  static FieldReals unit_vector(const Real3& vector);

 private:
  Real held_as(const Field& field, const Real& x) const {
    return as(field.is_wide ? kSingleUlp : ulp_, x);
  }
  double ulp_for(const Field& field, const Component& component) const;
  CodeRange stored_codes(const Fragment& fragment, const Component& component) const;
  uint32_t stored_integer(const Fragment& fragment, const Field& field) const;
  bool is_stored(const Fragment& fragment, const Field& field) const;
  bool is_signed(const Field& field, const Component& component) const;
  Real unpack_component(const Fragment& fragment, const Field& field,
                        const Component& component) const;
  void pack_field(const Fragment& fragment, const Field& field, const FieldReals& value,
                  ShaderOutputs& outputs) const;

  const Packing& packing_;
  double ulp_;
  bool has_relaxed_varyings_;
  uint32_t stencil_class_ = 0;  // That the draw is for, where the class is in stencil.
  const std::vector<Codes>* materials_ = nullptr;
  std::vector<const Field*> output_fields_;
};

}  // namespace tileproof::reference
