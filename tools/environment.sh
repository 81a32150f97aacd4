# Sourced by setup, run and test: where the checkout keeps what it installs.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
vulkan_prefix=$deps/vulkan
python_prefix=$deps/python
build=$root/build
clang_prefix=$deps/clang
lavapipe=$vulkan_prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json
