// The sampled and dynamic paths: texelFetch from a stored image.
#ifdef MULTISAMPLED
#define SOURCE_float sampler2DMS
#define SOURCE_uint usampler2DMS
#define FETCH(source) texelFetch(source, ivec2(gl_FragCoord.xy), gl_SampleID)
#else
#define SOURCE_float sampler2D
#define SOURCE_uint usampler2D
#define FETCH(source) texelFetch(source, ivec2(gl_FragCoord.xy), 0)
#endif

#define DECLARE_INPUT(n, type) layout(binding = 1 + n) uniform highp SOURCE_##type input##n;
#define DECLARE_DEPTH_INPUT layout(binding = 1 + DEPTH_INDEX) uniform highp SOURCE_float depth_input;
#define READ(n) FETCH(input##n)
#define READ_DEPTH() FETCH(depth_input).r
