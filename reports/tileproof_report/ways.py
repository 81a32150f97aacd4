"""The runner's unusual ways of recording a frame, by their words. See docs/recording.md."""

# With a way's word after it, the trait of a frame that is recorded so.
RECORDED = "recorded."
# The option of the cases whose variants each have one way.
WAY = "way"

# What an engine that takes the way uses.
WAYS = {
    "indexed16": "16-bit indices",
    "indexed32": "32-bit indices",
    "indirect": "indirect draws without indices",
    "indexed_indirect": "indexed indirect draws",
    "counted": "vkCmdDrawIndirectCount",
    "indexed_counted": "vkCmdDrawIndexedIndirectCount",
    "interleaved": "interleaved vertex attributes",
    "scattered": "vertex bindings with gaps and long or zero strides",
    "packed": "narrow vertex formats",
    "instanced": "instanced vertex attributes",
    "copied": "uploads by vkCmdCopyBuffer",
    "updated": "uploads by vkCmdUpdateBuffer",
    "secondary": "secondary command buffers",
    "threads": "secondary command buffers from several threads",
    "twice": "command buffers that are submitted again",
    "simultaneous": "simultaneous use of a command buffer",
    "in_flight": "several frames in flight",
    "static_state": "pipelines without dynamic state",
    "dynamic_state": "Vulkan 1.0's dynamic state",
    "mixed_state": "static and dynamic state in turn",
    "extended_state": "extended dynamic state",
    "extended_state3": "extended dynamic state 3",
    "bound_once": "state that stays bound between draws",
    "uniform": "constants in uniform buffers",
    "dynamic_offset": "dynamic uniform buffers",
    "storage": "constants in storage buffers",
    "push_descriptor": "push descriptors",
    "push_template": "push descriptor templates",
    "several_sets": "several descriptor sets",
    "narrow": "narrow barriers",
    "by_render_pass": "external subpass dependencies",
    "events": "events",
    "sync2": "synchronization2 barriers",
    "events2": "synchronization2 events",
    "general": "the image layout GENERAL",
    "read_only": "read-only layouts of depth and stencil",
    "generic": "the layouts ATTACHMENT_OPTIMAL and READ_ONLY_OPTIMAL",
    "commands2": "the second render pass and copy commands",
    "maintenance6": "the binding commands of maintenance5 and maintenance6",
    "imageless": "imageless framebuffers",
    "least_usage": "images with the fewest usage flags",
    "mutable_format": "images of a mutable format",
    "aliased": "aliased image memory",
    "saved_cache": "pipelines from a saved cache",
}
