include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# A library of all the C++ files in some folders.
function(folder_library name kind)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} ${kind} ${sources})
endfunction()

add_library(tileproof_stb STATIC ${PROJECT_SOURCE_DIR}/cmake/stb.c)
target_link_libraries(tileproof_stb PUBLIC deps::stb)
add_library(tileproof_volk STATIC ${PROJECT_BINARY_DIR}/deps/volk/volk.c)
target_link_libraries(tileproof_volk PUBLIC deps::volk deps::vulkan ${CMAKE_DL_LIBS})

folder_library(tileproof_base STATIC base plan deferred)
target_link_libraries(tileproof_base PUBLIC tileproof_options deps::fmt deps::registry Threads::Threads
  PRIVATE tileproof_stb deps::glm deps::json)

add_subdirectory(shaders)
file(GLOB goldens CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/golden/*.png)
add_library(tileproof_embedded OBJECT)
embed_files(tileproof_embedded ${bundles} ${goldens})
add_dependencies(tileproof_embedded tileproof_bundles)
target_link_libraries(tileproof_embedded PRIVATE tileproof_options)

folder_library(tileproof_reference STATIC reference)
target_link_libraries(tileproof_reference PUBLIC tileproof_base)

folder_library(tileproof_gpu STATIC gpu)
target_link_libraries(tileproof_gpu PUBLIC tileproof_base PRIVATE tileproof_volk)

folder_library(tileproof_judge STATIC judge)
target_link_libraries(tileproof_judge PUBLIC tileproof_reference tileproof_gpu)

folder_library(tileproof_measure STATIC measure)
target_link_libraries(tileproof_measure PUBLIC tileproof_judge PRIVATE deps::json)

# Objects, because nothing refers to a case: each registers itself.
folder_library(tileproof_cases OBJECT ${PROJECT_SOURCE_DIR}/cases)
target_link_libraries(tileproof_cases PUBLIC tileproof_judge)
# Cases only describe frames, and optimising their tables would take longer than it saves.
target_compile_options(tileproof_cases PRIVATE -O1)

add_library(tileproof_suite INTERFACE)
target_link_libraries(tileproof_suite INTERFACE
  $<TARGET_OBJECTS:tileproof_cases> $<TARGET_OBJECTS:tileproof_embedded> tileproof_judge)

add_subdirectory(run)
