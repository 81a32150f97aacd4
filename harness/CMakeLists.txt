include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# A library of all the C++ files in some folders.
function(folder_library name kind)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} ${kind} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP main)
endfunction()

# Makes some of a library's files a unit of their own, which the other core can compile meanwhile.
function(own_unit name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

add_library(tileproof_stb STATIC ${PROJECT_SOURCE_DIR}/cmake/stb.c)
target_link_libraries(tileproof_stb PUBLIC deps::stb)

folder_library(tileproof_base STATIC base)
target_link_libraries(tileproof_base PUBLIC tileproof_options deps::fmt Threads::Threads
  PRIVATE tileproof_stb deps::json)

folder_library(tileproof_plan STATIC plan program deferred)
target_link_libraries(tileproof_plan PUBLIC tileproof_base deps::registry
  PRIVATE deps::glm deps::spirv)
own_unit(tree program/tree/*.cpp program/probes.cpp)
own_unit(text plan/*_text.cpp program/text/*.cpp)
# The frame file's descriptions are many small templates, and never on a hot path.
file(GLOB descriptions CONFIGURE_DEPENDS plan/file/*_json.cpp program/tree/*_json.cpp)
set_source_files_properties(${descriptions} PROPERTIES COMPILE_OPTIONS -O1)

add_subdirectory(shaders)
file(GLOB goldens CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/golden/*.png)
add_library(tileproof_embedded OBJECT)
registry_table(spirv_grammar ${PROJECT_BINARY_DIR}/deps/spirv/spirv/unified1)
registry_table(vulkan_types ${registry} ${generator})
embed_files(tileproof_embedded ${bundles} ${goldens} ${registry_tables}
  ${CMAKE_CURRENT_SOURCE_DIR}/export/repro.cpp.in
  ${PROJECT_SOURCE_DIR}/reports/tileproof_report/own_files.json)
add_dependencies(tileproof_embedded tileproof_bundles)
target_link_libraries(tileproof_embedded PRIVATE tileproof_options)

# Objects, because nothing refers to a meaning: each registers itself.
folder_library(tileproof_reference OBJECT reference shaders)
target_link_libraries(tileproof_reference PUBLIC tileproof_plan)
own_unit(tree reference/tree/*.cpp)

# It asks the reference which operands have an answer.
folder_library(tileproof_generator STATIC generator)
target_link_libraries(tileproof_generator PUBLIC tileproof_plan)
target_compile_options(tileproof_generator PRIVATE -O1)

folder_library(tileproof_explore STATIC explore)
target_link_libraries(tileproof_explore PUBLIC tileproof_generator)
target_compile_options(tileproof_explore PRIVATE -O1)
# The runner deals seeds, also where it is linked with no reference.
own_unit(seeds explore/recipe.cpp explore/seeds.cpp)

folder_library(tileproof_explain STATIC explain)
target_link_libraries(tileproof_explain PUBLIC tileproof_explore)
target_compile_options(tileproof_explain PRIVATE -O1)
own_unit(needs explain/need*.cpp)
own_unit(trees explain/tree*.cpp)
own_unit(search explain/casebook.cpp explain/prover.cpp explain/diagnosis.cpp
  explain/inquiry.cpp explain/remedies.cpp explain/shrink.cpp)
# The runner's library reads and writes this file, and needs nothing else from here.
own_unit(file explain/causes.cpp)

folder_library(tileproof_gpu STATIC gpu)
target_link_libraries(tileproof_gpu PUBLIC tileproof_plan
  PRIVATE deps::vulkan deps::spirv ${CMAKE_DL_LIBS})
target_compile_definitions(tileproof_gpu PRIVATE VK_NO_PROTOTYPES)
own_unit(trace gpu/trace/*.cpp)

folder_library(tileproof_judge STATIC judge)
target_link_libraries(tileproof_judge PUBLIC tileproof_gpu tileproof_explore)

folder_library(tileproof_export STATIC export)
target_link_libraries(tileproof_export PUBLIC tileproof_judge tileproof_explain)
target_compile_options(tileproof_export PRIVATE -O1)

folder_library(tileproof_measure STATIC measure)
target_link_libraries(tileproof_measure PUBLIC tileproof_judge PRIVATE deps::json)

# So does each case.
folder_library(tileproof_cases OBJECT ${PROJECT_SOURCE_DIR}/cases)
target_link_libraries(tileproof_cases PUBLIC tileproof_judge)
own_unit(shaders ${PROJECT_SOURCE_DIR}/cases/shader_*.cpp)
# Cases only describe frames, and optimising their tables would take longer than it saves.
target_compile_options(tileproof_cases PRIVATE -O1)

add_library(tileproof_suite INTERFACE)
target_link_libraries(tileproof_suite INTERFACE
  $<TARGET_OBJECTS:tileproof_cases> $<TARGET_OBJECTS:tileproof_reference>
  $<TARGET_OBJECTS:tileproof_embedded> tileproof_generator tileproof_judge)

add_subdirectory(run)
