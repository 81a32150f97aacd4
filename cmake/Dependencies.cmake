# Each library comes from the Vulkan SDK or the system, and otherwise from a pinned tag.
include(FetchContent)
find_package(Threads REQUIRED)
if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/python/bin/python)
  set(Python3_EXECUTABLE ${PROJECT_SOURCE_DIR}/.deps/python/bin/python CACHE FILEPATH "")
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(vulkan_prefix ${PROJECT_SOURCE_DIR}/.deps/vulkan)
if(NOT EXISTS ${vulkan_prefix})
  set(vulkan_prefix "$ENV{VULKAN_SDK}")
endif()
set(TILEPROOF_VULKAN_PREFIX "${vulkan_prefix}" CACHE PATH
  "A folder with Vulkan 1.4 headers in include/, and glslc and spirv-val in bin/")

function(fetch_sources name repository tag)
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  set(fetched_dir ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Makes the target deps::<name>. Only the library's own entries are linked into a private include
# folder, because a prefix such as conda's also holds headers that must not shadow the system's.
# That also lets a cross build use the host's copy.
function(header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;MENTIONS;REPOSITORY;TAG;SUBDIR" "ENTRIES")
  function(is_new_enough result folder)
    file(STRINGS ${folder}/${arg_HEADER} lines REGEX "${arg_MENTIONS}." LIMIT_COUNT 1)
    if(NOT lines)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_path(TILEPROOF_${name}_INCLUDE ${arg_HEADER} VALIDATOR is_new_enough
    HINTS ${TILEPROOF_VULKAN_PREFIX}/include PATH_SUFFIXES ${name} NO_CMAKE_FIND_ROOT_PATH)
  set(folder ${TILEPROOF_${name}_INCLUDE})
  if(NOT folder)
    fetch_sources(${name} ${arg_REPOSITORY} ${arg_TAG})
    set(folder ${fetched_dir}/${arg_SUBDIR})
  endif()
  set(private ${PROJECT_BINARY_DIR}/deps/${name})
  file(MAKE_DIRECTORY ${private})
  foreach(entry IN LISTS arg_ENTRIES)
    file(CREATE_LINK ${folder}/${entry} ${private}/${entry} SYMBOLIC)
  endforeach()
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::${name} INTERFACE ${private})
endfunction()

header_library(vulkan HEADER vulkan/vulkan_core.h MENTIONS VK_VERSION_1_4 ENTRIES vulkan vk_video
  REPOSITORY KhronosGroup/Vulkan-Headers TAG v1.4.341 SUBDIR include)
header_library(stb HEADER stb_image_write.h ENTRIES stb_image.h stb_image_write.h
  REPOSITORY nothings/stb TAG 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
header_library(glm HEADER glm/glm.hpp ENTRIES glm REPOSITORY g-truc/glm TAG 0.9.9.8)
header_library(json HEADER nlohmann/json.hpp ENTRIES nlohmann
  REPOSITORY nlohmann/json TAG v3.11.2 SUBDIR include)
header_library(cli11 HEADER CLI/CLI.hpp ENTRIES CLI
  REPOSITORY CLIUtils/CLI11 TAG v2.1.2 SUBDIR include)
header_library(fmt HEADER fmt/core.h ENTRIES fmt REPOSITORY fmtlib/fmt TAG 9.1.0 SUBDIR include)
header_library(spirv HEADER spirv/unified1/spirv.hpp11 MENTIONS FloatControls2 ENTRIES spirv
  REPOSITORY KhronosGroup/SPIRV-Headers TAG vulkan-sdk-1.4.321.0 SUBDIR include)

find_package(GTest 1.12 CONFIG QUIET)
if(NOT GTest_FOUND)
  set(INSTALL_GTEST OFF)
  set(BUILD_GMOCK OFF)
  # Debian keeps the sources there for cross builds.
  if(EXISTS /usr/src/googletest/CMakeLists.txt)
    set(FETCHCONTENT_SOURCE_DIR_GOOGLETEST /usr/src/googletest CACHE PATH "GoogleTest's sources")
  endif()
  FetchContent_Declare(googletest
    GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG release-1.12.1)
  FetchContent_MakeAvailable(googletest)
endif()
