# Makes the target deps::registry: registry/commands.h and registry/formats.h, from the vk.xml that
# belongs to the Vulkan headers in use.
file(REAL_PATH ${PROJECT_BINARY_DIR}/deps/vulkan/vulkan headers)
find_file(registry vk.xml REQUIRED NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS ${headers}/../../share/vulkan/registry ${headers}/../../registry)
set(generator ${PROJECT_SOURCE_DIR}/tools/registry/generate.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator} ${registry})
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${Python3_EXECUTABLE} ${generator} ${registry} ${PROJECT_BINARY_DIR}/deps/generated/registry)
add_library(deps::registry INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::registry INTERFACE ${PROJECT_BINARY_DIR}/deps/generated)

# Gives the rule for a table that the runner embeds, which a script in tools/registry writes.
function(registry_table name source)
  set(script ${PROJECT_SOURCE_DIR}/tools/registry/${name}.py)
  add_custom_command(OUTPUT ${name}.table DEPENDS ${script} ${source} ${ARGN}
    COMMAND ${Python3_EXECUTABLE} -B ${script} ${source} ${name}.table)
  set(registry_tables ${registry_tables} ${CMAKE_CURRENT_BINARY_DIR}/${name}.table PARENT_SCOPE)
endfunction()
