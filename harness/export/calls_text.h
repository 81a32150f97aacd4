#pragma once

#include "export/checks_text.h"
#include "export/shader_files.h"
#include "gpu/trace/trace.h"

namespace tileproof::exporting {

// The body of a function that makes the trace's calls, and checks the results where the GPU layer
// fetches them. What depends on the driver, such as the size of an image, it finds as it runs.
std::string calls_text(const gpu::Trace& trace, const CheckWriter& checks, int timeout_seconds,
                       ShaderFiles& shaders);

}  // namespace tileproof::exporting
