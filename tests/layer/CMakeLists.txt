set(shaders)
foreach(shader quad.vert flat.frag holes.frag position.frag fetch.frag)
  string(REPLACE . ";" parts ${shader})
  list(GET parts 0 name)
  list(GET parts 1 stage)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${TILEPROOF_LAYER_GLSLC} -mfmt=num --target-env=vulkan1.1 -fshader-stage=${stage}
      -DSHADER_${name} -o ${name}.inc ${CMAKE_CURRENT_SOURCE_DIR}/painter.glsl
    DEPENDS painter.glsl)
  list(APPEND shaders ${name}.inc)
endforeach()

add_executable(layer_probe probe.cpp)
add_executable(layer_painter painter.cpp ${shaders})
foreach(program layer_probe layer_painter)
  target_link_libraries(${program} PRIVATE
    deps::vulkan deps::registry tileproof_options ${CMAKE_DL_LIBS})
  # The validator needs a newer C++ library than the system's, and is left out if that loads first.
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${program} PRIVATE VK_NO_PROTOTYPES)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
