#version 450
// Gives each 32×32 tile that equals the model, in the compared bits, its old pixels back.
layout(local_size_x = 1) in;

layout(binding = 10) buffer Images {
  uint width;
  uint height;
  uint words_per_pixel;
  uint compared_bits;
  uint words[];  // Three whole images: drawn, the model, old.
};

const uint tile = 32;

void main() {
  const uint size = width * height * words_per_pixel;
  const uvec2 first = gl_WorkGroupID.xy * tile;
  const uvec2 end = min(first + tile, uvec2(width, height));
  for (int writing = 0; writing < 2; ++writing) {
    for (uint y = first.y; y < end.y; ++y) {
      for (uint x = first.x * words_per_pixel; x < end.x * words_per_pixel; ++x) {
        const uint at = y * width * words_per_pixel + x;
        if (writing == 1) {
          words[at] = words[2 * size + at];
        } else if (((words[at] ^ words[size + at]) & compared_bits) != 0) {
          return;
        }
      }
    }
  }
}
