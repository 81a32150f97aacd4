// The subpass, local_read and raster_order paths: input attachments.
#ifdef MULTISAMPLED
#define SOURCE_float subpassInputMS
#define SOURCE_uint usubpassInputMS
#define FETCH(source) subpassLoad(source, gl_SampleID)
#else
#define SOURCE_float subpassInput
#define SOURCE_uint usubpassInput
#define FETCH(source) subpassLoad(source)
#endif

#define INPUT_AT(n) layout(input_attachment_index = n, binding = 1 + n) uniform highp
#define DECLARE_INPUT(n, type) INPUT_AT(n) SOURCE_##type input##n;
#define DECLARE_DEPTH_INPUT INPUT_AT(DEPTH_INDEX) SOURCE_float depth_input;
#define READ(n) FETCH(input##n)
#define READ_DEPTH() FETCH(depth_input).r
