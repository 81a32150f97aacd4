#pragma once

#include "reference/shader.h"
#include "shaders/deferred/lighting.h"

namespace tileproof::reference {

// An integer in the first entry, unorm components, or a unit vector.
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

  FieldReals unpack(const Fragment& fragment, const Field& field) const;
  Surface surface(const Fragment& fragment) const;
  FieldReals material_value(const Fragment& fragment, const Field& field) const;

  // Fills the G-buffer's outputs with the fields that they hold after a stage.
  template <class ValueOf>
  void pack(const Fragment& fragment, Stage stage, ShaderOutputs& outputs, ValueOf value_of) const {
    std::fill_n(outputs.begin() + 1, packing_.attachments.size(), Outputs{});
    for (const Field* field : output_fields_) {
      if (field->is_held_after(stage)) pack_field(fragment, *field, value_of(*field), outputs);
    }
  }

  // Visits each channel of each G-buffer output, and says whether it is among `channels`.
  template <class Visit>
  static void each_channel(const Fragment& fragment, uint32_t channels, Visit visit) {
    for (size_t slot = 1; slot < fragment.wiring.outputs.size(); ++slot) {
      for (int c = 0; fragment.wiring.outputs[slot].is_used() && c < 4; ++c) {
        visit(static_cast<int>(slot), c, (channels_in_slot(channels, slot) >> c) & 1);
      }
    }
  }

  // Writes back as they were read all channels but these.
  static void pass_through_all_but(uint32_t channels, const Fragment& fragment,
                                   ShaderOutputs& outputs);
  static FieldReals unit_vector(const Real3& vector);

 private:
  double ulp_for(const Component& component) const;
  Real unpack_component(const Fragment& fragment, const Component& component) const;
  void pack_field(const Fragment& fragment, const Field& field, const FieldReals& value,
                  ShaderOutputs& outputs) const;

  const Packing& packing_;
  double ulp_;
  bool has_relaxed_varyings_;
  const std::vector<Codes>* materials_ = nullptr;
  std::vector<const Field*> output_fields_;
};

}  // namespace tileproof::reference
