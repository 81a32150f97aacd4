add_subdirectory(runner)
add_subdirectory(layer)
