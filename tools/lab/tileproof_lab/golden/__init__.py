"""The golden images: the CPU reference's pictures of the fixed scenes."""
