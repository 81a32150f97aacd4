add_executable(layer_probe probe.cpp)
target_link_libraries(layer_probe PRIVATE
  deps::vulkan deps::registry tileproof_options ${CMAKE_DL_LIBS})
target_compile_definitions(layer_probe PRIVATE VK_NO_PROTOTYPES)
set_target_properties(layer_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
