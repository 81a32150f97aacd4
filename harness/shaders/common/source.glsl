// Declares a program's one texture, with any kind of number and any samples.
#ifdef MULTISAMPLED
#define SOURCE_float sampler2DMS
#define SOURCE_uint usampler2DMS
#define SIZE textureSize(source)
#else
#define SOURCE_float sampler2D
#define SOURCE_uint usampler2D
#define SIZE textureSize(source, 0)
#endif
#define DECLARE_SOURCE(n, type) layout(binding = 1 + n) uniform highp SOURCE_##type source;
EACH_TEXTURE(DECLARE_SOURCE)
