#pragma once

#include "gpu/pipelines.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

// The build compiles each variant under a name such as light.mediump.input.ms or paint.ffu.
const Spirv& common_shader(const std::string& name);
const Spirv& vertex_shader(VertexStage stage);
const Spirv& fragment_shader(const Plan& plan, const Step& step, const Draw& draw, Read read);

}  // namespace tileproof::gpu
