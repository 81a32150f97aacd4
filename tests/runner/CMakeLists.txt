add_executable(scripted_tileproof scripted_suite.cpp ${PROJECT_SOURCE_DIR}/harness/run/main.cpp)
target_link_libraries(scripted_tileproof PRIVATE tileproof_runner tileproof_embedded)
set_target_properties(scripted_tileproof PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
