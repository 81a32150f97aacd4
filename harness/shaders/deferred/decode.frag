// Stands in for lighting, and shows one field as lighting would have seen it.
//| inputs = "others"
//| outputs = "first"
//| constants = { field = "uint" }
#include "deferred/gbuffer.glsl"

void main() { output0 = field_value(unpack_gbuffer(read_gbuffer()), draw.field); }
