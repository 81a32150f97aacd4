// Reads rows of an image back where no transfer command can: it is multisampled, or was not made
// for one. It is in no plan, so it has no meaning.
//| buffer = "written"
//| variants = [
//|   { textures = "f" },
//|   { textures = "u" },
//|   { textures = "f", multisampled = true },
//|   { textures = "u", multisampled = true },
//| ]
//| constants = { forms = "uvec4", offsets = "uvec4", words = "uint", first_row = "uint", rows = "uint" }
#include "common/carrier.glsl"
#include "common/draw.glsl"
#include "common/source.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(std430, binding = 0) writeonly buffer Samples { uint stored[]; };

void main() {
  uint width = uint(SIZE.x);
  uvec3 at = gl_GlobalInvocationID;
  if (at.x >= width || at.y >= draw.rows) return;
  uvec4 value = bits_of(texelFetch(source, ivec2(at.x, draw.first_row + at.y), int(at.z)));
  uvec4 codes = uvec4(carried(value.r, draw.forms.r), carried(value.g, draw.forms.g),
                      carried(value.b, draw.forms.b), carried(value.a, draw.forms.a));
  uvec4 placed = codes << (draw.offsets & 31u);
  uint first = ((at.y * width + at.x) * gl_NumWorkGroups.z + at.z) * draw.words;
  for (uint word = 0u; word < draw.words; ++word) {
    uvec4 own = mix(uvec4(0u), placed, equal(draw.offsets >> 5, uvec4(word)));
    stored[first + word] = own.r | own.g | own.b | own.a;
  }
}
