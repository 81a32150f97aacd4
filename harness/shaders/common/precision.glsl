// `real` is the precision under test. Anything declared otherwise stays 32-bit.
#if defined(PRECISION_FLOAT16)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define real float16_t
#define real2 f16vec2
#define real3 f16vec3
#define real4 f16vec4
#define REAL real
#define REAL2 real2
#define REAL3 real3
#define REAL4 real4
#else
// The capitals are constructors, which take no precision qualifier.
#define REAL float
#define REAL2 vec2
#define REAL3 vec3
#define REAL4 vec4
#if defined(PRECISION_MEDIUMP)
#define real mediump float
#define real2 mediump vec2
#define real3 mediump vec3
#define real4 mediump vec4
#else
#define real float
#define real2 vec2
#define real3 vec3
#define real4 vec4
#endif
#endif

#if defined(PRECISION_MEDIUMP)
#define VARYING_PRECISION mediump
#else
#define VARYING_PRECISION highp
#endif
