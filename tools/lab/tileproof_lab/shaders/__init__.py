"""From a layout and the harness's GLSL to the SPIR-V in a bundle."""
