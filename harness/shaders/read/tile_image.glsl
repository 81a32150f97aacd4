// The tile_image path: coherent reads of the attachment at a location, with no descriptor.
#extension GL_EXT_shader_tile_image : require

#define SOURCE_float attachmentEXT
#define SOURCE_uint uattachmentEXT
#define DECLARE_INPUT(n, type) layout(location = n) tileImageEXT highp SOURCE_##type input##n;
#define DECLARE_DEPTH_INPUT
#ifdef MULTISAMPLED
#define READ(n) colorAttachmentReadEXT(input##n, gl_SampleID)
#define READ_DEPTH() depthAttachmentReadEXT(gl_SampleID)
#else
#define READ(n) colorAttachmentReadEXT(input##n)
#define READ_DEPTH() depthAttachmentReadEXT()
#endif
