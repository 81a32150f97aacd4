# The fault layer: its library, manifest and catalogue all land in <build>/layer.
set(folder ${PROJECT_BINARY_DIR}/layer)
find_program(TILEPROOF_LAYER_GLSLC glslc HINTS ${TILEPROOF_VULKAN_PREFIX}/bin REQUIRED)
add_custom_command(OUTPUT keep_old_tiles.inc
  COMMAND ${TILEPROOF_LAYER_GLSLC} -O -mfmt=num --target-env=vulkan1.1 -o keep_old_tiles.inc
    ${CMAKE_CURRENT_SOURCE_DIR}/keep_old_tiles.comp
  DEPENDS keep_old_tiles.comp)

file(GLOB sources CONFIGURE_DEPENDS faults/*.cpp intercept/*.cpp mutants/*.cpp)
add_library(tileproof_layer_code OBJECT
  ${sources} access_chains.cpp bins.cpp catalogue.cpp control_flow.cpp float_rules.cpp formats.cpp
  kept_calls.cpp own_descriptors.cpp pass.cpp pipeline.cpp promotion.cpp recorder.cpp
  recorder_in_pass.cpp saved_contents.cpp shader_values.cpp spirv_code.cpp spirv_module.cpp
  state.cpp keep_old_tiles.inc)
target_include_directories(tileproof_layer_code PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tileproof_layer_code PUBLIC VK_NO_PROTOTYPES)
# The driver's time dwarfs the layer's, so the quicker build is worth more than quicker code.
target_compile_options(tileproof_layer_code PRIVATE -Og -fvisibility=hidden -fno-rtti)
# Its files each have a list of the same name.
set_target_properties(tileproof_layer_code PROPERTIES UNITY_BUILD OFF)
target_link_libraries(tileproof_layer_code PUBLIC
  deps::vulkan deps::registry deps::spirv tileproof_options)

add_library(VkLayer_tileproof_fault MODULE)
target_link_libraries(VkLayer_tileproof_fault PRIVATE tileproof_layer_code)
# A driver may need a newer C++ library than the system's, so the layer must not load that first.
target_link_options(VkLayer_tileproof_fault PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(VkLayer_tileproof_fault PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
configure_file(manifest.json ${folder}/VkLayer_tileproof_fault.json COPYONLY)

add_executable(print_catalogue print_catalogue.cpp)
target_link_libraries(print_catalogue PRIVATE tileproof_layer_code)
set_target_properties(print_catalogue PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(tables ${folder}/faults.tsv ${folder}/instructions.tsv)
add_custom_command(OUTPUT ${tables}
  COMMAND print_catalogue > ${folder}/faults.tsv
  COMMAND print_catalogue instructions > ${folder}/instructions.tsv
  DEPENDS print_catalogue)

add_custom_target(tileproof_layer ALL DEPENDS VkLayer_tileproof_fault ${tables})
