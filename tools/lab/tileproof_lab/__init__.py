"""Host-side tools: layouts, shaders, golden images, faults and remote runs."""
