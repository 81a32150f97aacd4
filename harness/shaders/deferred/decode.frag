// Stands in for lighting, and shows one field as lighting would have seen it.
//| inputs = "gbuffer"
//| outputs = "lighting"
//| constants = { field = "uint" }
#include "deferred/gbuffer.glsl"

void main() { LIGHT = field_value(unpack_gbuffer(read_gbuffer()), draw.field); }
