// Declares a program's inputs and outputs. The build defines EACH_INPUT(X) and EACH_OUTPUT(X) as
// lists of X(slot, float) or X(slot, uint), and DEPTH_INDEX where depth is read.
#if defined(READ_TEXTURE)
#include "read/texture.glsl"
#elif defined(READ_INPUT)
#include "read/input_attachment.glsl"
#elif defined(READ_TILE)
#include "read/tile_image.glsl"
#endif

#define TEXEL_float vec4
#define TEXEL_uint uvec4
#define DECLARE_OUTPUT(n, type) layout(location = n) out highp TEXEL_##type output##n;
// Inputs first: glslang takes a tile image declared after its output for a clashing output.
EACH_INPUT(DECLARE_INPUT)
EACH_OUTPUT(DECLARE_OUTPUT)
#ifdef DEPTH_INDEX
DECLARE_DEPTH_INPUT
#endif

ivec2 pixel() { return ivec2(gl_FragCoord.xy); }

// Holes of 2x2 pixels, so that whole quads and parts of quads are both discarded.
bool is_cut_out() {
  uvec2 cell = (uvec2(pixel()) + 1u) / 2u;
  return (cell.x + 2u * cell.y) % 3u == 0u;
}
