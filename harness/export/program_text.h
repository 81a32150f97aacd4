#pragma once

#include "export/checks_text.h"
#include "export/shader_files.h"
#include "gpu/trace/trace.h"

namespace tileproof::exporting {

struct Patience {
  int tries = 1;
  int seconds = 0;       // For each of them.
  bool watches = false;  // For a hang outside any wait.
};

// The whole of repro.cpp.
std::string program_text(const gpu::Trace& trace, const CheckWriter& checks, Patience patience,
                         ShaderFiles& shaders);

// The version, the extensions and the features, by name.
std::vector<std::string> names_of_needs(const gpu::DeviceNeeds& needs);

}  // namespace tileproof::exporting
