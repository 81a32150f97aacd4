metadata:
  format: Lava-Test Test Definition 1.0
  name: tileproof
  description: Tests whether a Vulkan driver keeps a packed G-buffer intact. See docs/farms.md.
  scope: [functional]

params:
  # The runner's tarball: an http or https URL, or a path on the board.
  TARBALL: ""
  # Where the result folder is kept, as a .tar.gz: a URL that takes a PUT, or a folder on the board.
  KEEP_IN: ""
  SHARD: 1/1
  # Both are split at blanks and otherwise taken as written.
  OPTIONS: ""
  VARIABLES: ""

run:
  steps:
    - export TARBALL KEEP_IN SHARD OPTIONS VARIABLES
    - sh tools/lava/run-suite
