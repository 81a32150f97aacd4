#pragma once

#include "gpu/capabilities.h"
#include "gpu/trace/notebook.h"

namespace tileproof::gpu {

// Features and properties are found by experiment: each is withheld, and is needed if the GPU layer
// then refuses the plan or makes other calls. Extensions follow from the names in those calls.
DeviceNeeds needs_of(const Errand& errand, const Capabilities& device, const Trace& trace);

}  // namespace tileproof::gpu
