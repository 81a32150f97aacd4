#pragma once

#include "gpu/capabilities.h"
#include "plan/lack.h"
#include "program/program.h"

namespace tileproof::gpu {

// What a module's version, capabilities and modes need of a device (spirvenv-capabilities).
std::optional<Lack> missing_for(const Capabilities& device, const Program& program, Read read);

}  // namespace tileproof::gpu
