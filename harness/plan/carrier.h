#pragma once

#include "plan/format.h"

// A shader reads values, not codes. It hands a channel's code to the host as the code of a carrier:
// a channel that holds all the same values, and that shaders/common/carrier.glsl can encode
// exactly.
namespace tileproof {

Channel carrier_of(const Channel& channel);
// The channel's own code for one of its carrier's.
uint32_t code_from_carrier(const Channel& channel, uint32_t carried);

// A carrier as the shader takes it, in eight bits, and back.
uint32_t form_of(const Channel& carrier);
Channel carrier_with_form(uint32_t form);

}  // namespace tileproof
