// Copies the class into a depth attachment, so that a depth test can pick the pixels of one class.
//| inputs = "gbuffer"
//| variants = [{ effect = "depth_output", only_for = "class_in_depth" }]
#include "deferred/gbuffer.glsl"

void main() { gl_FragDepth = float(material_of(unpack_gbuffer(read_gbuffer())).class_id) / 255.0; }
