# Adds to a target a source file that holds the given files, for base/embedded.h.
function(embed_files target)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
  set(index 0)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(APPEND data "EMBED(${index}, \"${file}\");\n")
    string(APPEND table "      {\"${name}\", embedded_begin_${index}, embedded_end_${index}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_files.cpp.in ${source} @ONLY)
  # A unity build would drop the dependencies, and keep stale files.
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
