set(identity ${CMAKE_CURRENT_BINARY_DIR}/build_identity.cpp)
add_custom_target(tileproof_identity BYPRODUCTS ${identity} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${identity} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_identity.cmake
  COMMENT "Hashing the sources")

# Everything but the cases: whoever links it supplies judge/suite.h and what these files define.
set(program_sources main.cpp explaining.cpp export_command.cpp measure_command.cpp)
file(GLOB runner_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM runner_sources ${program_sources})
add_library(tileproof_runner STATIC ${runner_sources} ${identity})
target_link_libraries(tileproof_runner PUBLIC tileproof_explain PRIVATE deps::cli11 GTest::gtest)
# Optimising the argument parser would double its compile time and gain nothing.
set_source_files_properties(command_line.cpp gtest_command.cpp PROPERTIES COMPILE_OPTIONS -O0)
# It changes with every edit.
set_source_files_properties(${identity} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The sanitizers intercept the shared C++ library's functions.
if(NOT TILEPROOF_SANITIZE)
  target_link_options(tileproof_runner INTERFACE -static-libstdc++ -static-libgcc)
endif()

add_executable(tileproof ${program_sources})
target_link_libraries(tileproof PRIVATE
  tileproof_runner tileproof_export tileproof_measure tileproof_suite deps::json)
