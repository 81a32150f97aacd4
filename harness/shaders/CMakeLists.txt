# Every built-in shader, compiled and validated on the host into one bundle for each layout.
find_program(TILEPROOF_GLSLC glslc REQUIRED HINTS ${TILEPROOF_VULKAN_PREFIX}/bin
  NO_CMAKE_FIND_ROOT_PATH)
find_program(TILEPROOF_SPIRV_VAL spirv-val REQUIRED HINTS ${TILEPROOF_VULKAN_PREFIX}/bin
  NO_CMAKE_FIND_ROOT_PATH)
set(TILEPROOF_BUNDLE_DIR ${PROJECT_BINARY_DIR}/bundles CACHE PATH
  "Where compiled shaders go; several builds can share it")

set(lab ${PROJECT_SOURCE_DIR}/tools/lab)
file(GLOB layouts CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/layouts/compact.toml ${PROJECT_SOURCE_DIR}/layouts/variants/*.toml)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.glsl *.vert *.frag *.comp
  ${lab}/tileproof_lab/layout/*.py ${lab}/tileproof_lab/shaders/*.py
  ${lab}/tileproof_lab/builtin.py ${lab}/tileproof_lab/bundle.py)
set(bundles ${TILEPROOF_BUNDLE_DIR}/common.bundle)
foreach(layout IN LISTS layouts)
  cmake_path(GET layout STEM name)
  list(APPEND bundles ${TILEPROOF_BUNDLE_DIR}/${name}.bundle)
endforeach()

# The stamp is the output, since an unchanged bundle keeps its old time and relinks nothing.
add_custom_command(OUTPUT bundles.stamp BYPRODUCTS ${bundles} DEPENDS ${layouts} ${sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${lab} ${Python3_EXECUTABLE} -m tileproof_lab.builtin
    --out ${TILEPROOF_BUNDLE_DIR} --glslc ${TILEPROOF_GLSLC} --spirv-val ${TILEPROOF_SPIRV_VAL}
  COMMAND ${CMAKE_COMMAND} -E touch bundles.stamp
  COMMENT "Compiling shaders")
add_custom_target(tileproof_bundles DEPENDS bundles.stamp)
set(bundles ${bundles} PARENT_SCOPE)
