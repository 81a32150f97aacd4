# Gives CTest the suite's cases, under the label `suite`, and the unit tests, under `unit`.
set(emulator "")
foreach(word IN LISTS CMAKE_CROSSCOMPILING_EMULATOR)
  string(APPEND emulator " [[${word}]]")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/suite_tests.cmake.in script)
string(CONFIGURE "${script}" script @ONLY)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/suite_tests.cmake CONTENT "${script}")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/suite_tests.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${CMAKE_CURRENT_LIST_DIR}/suite_tests.cmake.in)

if(TILEPROOF_TESTS)
  add_test(NAME unit COMMAND tileproof_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(unit PROPERTIES LABELS unit)
endif()
