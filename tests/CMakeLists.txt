add_subdirectory(runner)
