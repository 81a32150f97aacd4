add_subdirectory(runner)
add_subdirectory(layer)
add_subdirectory(shaders)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(tileproof_tests ${unit_tests})
target_include_directories(tileproof_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tileproof_tests PRIVATE tileproof_measure tileproof_explain tileproof_suite
  deps::json deps::vulkan GTest::gtest_main)
# The libraries under test are optimised; the tests themselves only need to compile quickly.
target_compile_options(tileproof_tests PRIVATE -O0)
set_target_properties(tileproof_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
