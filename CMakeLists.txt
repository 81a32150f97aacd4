cmake_minimum_required(VERSION 3.25)
file(STRINGS VERSION tileproof_version)
project(tileproof VERSION ${tileproof_version} LANGUAGES C CXX)

option(TILEPROOF_TESTS "Build the project's own tests and the fault layer" ON)
option(TILEPROOF_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A folder's files share their headers and templates, so one unit builds far sooner than many.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each library as one unit; OFF rebuilds an edit sooner")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(cmake/Dependencies.cmake)
include(cmake/Registry.cmake)

# What every target of the project shares.
add_library(tileproof_options INTERFACE)
target_include_directories(tileproof_options INTERFACE ${PROJECT_SOURCE_DIR}/harness)
# Designated initialisers leave members to their defaults on purpose. Fused multiply-adds would
# make the reference differ between processors. Position-independent code inlines a function only if
# nothing may replace it.
target_compile_options(tileproof_options INTERFACE
  -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -ffp-contract=off
  -fno-semantic-interposition -fno-math-errno)
if(TILEPROOF_SANITIZE)
  target_compile_options(tileproof_options INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(tileproof_options INTERFACE -fsanitize=address,undefined)
endif()

add_subdirectory(harness)

enable_testing()
include(cmake/SuiteTests.cmake)
include(cmake/Packaging.cmake)

if(TILEPROOF_TESTS)
  add_subdirectory(tools/layer)
  add_subdirectory(tests)
endif()

# conda's manifest names the validation layer without a folder, and its lib/ must stay off the
# loader's search path. This copy names the file in full.
set(validation_manifest
  ${TILEPROOF_VULKAN_PREFIX}/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json)
if(EXISTS ${validation_manifest})
  file(READ ${validation_manifest} manifest)
  string(REPLACE "\"libVkLayer_" "\"${TILEPROOF_VULKAN_PREFIX}/lib/libVkLayer_" manifest "${manifest}")
  file(WRITE ${PROJECT_BINARY_DIR}/validation/VkLayer_khronos_validation.json "${manifest}")
endif()
