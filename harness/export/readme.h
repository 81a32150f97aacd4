#pragma once

#include "export/export.h"
#include "gpu/trace/trace.h"

namespace tileproof::exporting {

// The report for a driver's bug tracker.
std::string readme_text(const Frame& rendering, const Findings& findings,
                        const std::optional<Explained>& explained, const gpu::Trace& trace,
                        const ShaderFiles& shaders);

}  // namespace tileproof::exporting
