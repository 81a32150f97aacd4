#pragma once

#include "reference/fragment.h"

// Fields to channels and back, by interpreting the layout that the shaders were generated from.
namespace tileproof::reference {

// An integer in the first entry, unorm components, or a unit vector.
using FieldReals = Real4;

// Adds a field to the outputs, which must start from `clear_gbuffer_outputs`.
void pack_field(const Fragment& fragment, const Field& field, const FieldReals& value,
                ShaderOutputs& outputs);
void clear_gbuffer_outputs(const Layout& layout, ShaderOutputs& outputs);
FieldReals unpack_field(const Fragment& fragment, const Field& field);

}  // namespace tileproof::reference
