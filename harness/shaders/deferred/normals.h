#pragma once

#include "reference/choices.h"
#include "reference/real.h"

namespace tileproof::reference {

// A unit vector as the components in [0, 1] that an encoding stores, and back.
Real4 encode_normal(Encoding encoding, const Real3& normal, Choices& choices);
Real3 decode_normal(Encoding encoding, const Real4& components);

}  // namespace tileproof::reference
