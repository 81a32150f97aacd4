# What `cmake --install` and CPack hand over: the runner, and the files that its users read.
set(shared share/tileproof)
# Unused parts of the static C++ library would otherwise ask for a newer glibc than Ubuntu 22.04's.
target_link_options(tileproof PRIVATE LINKER:--gc-sections)
install(TARGETS tileproof RUNTIME DESTINATION bin)
# The checkout's arrangement is kept, so that the links between the pages still work.
install(FILES README.md CHANGELOG.md DESTINATION ${shared} OPTIONAL)
install(DIRECTORY docs layouts DESTINATION ${shared})
install(DIRECTORY ci/examples DESTINATION ${shared}/ci)
install(DIRECTORY tools/lava DESTINATION ${shared}/tools USE_SOURCE_PERMISSIONS)

# The notice of a library that is compiled in, from its fetched sources or its Debian package.
function(install_notice name file_in_sources debian_package)
  FetchContent_GetProperties(${name} SOURCE_DIR sources)
  set(notice /usr/share/doc/${debian_package}/copyright)
  if(sources AND EXISTS ${sources}/${file_in_sources})
    set(notice ${sources}/${file_in_sources})
  endif()
  if(EXISTS ${notice})
    file(REAL_PATH ${notice} notice)
    install(FILES ${notice} DESTINATION ${shared}/third-party RENAME ${name}.txt)
  else()
    install(CODE "message(WARNING \"No licence text of ${name} was found to install\")")
  endif()
endfunction()

install_notice(cli11 LICENSE libcli11-dev)
install_notice(fmt LICENSE.rst libfmt-dev)
install_notice(glm copying.txt libglm-dev)
install_notice(googletest LICENSE googletest)
install_notice(json LICENSE.MIT nlohmann-json3-dev)
install_notice(stb LICENSE libstb-dev)

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.(git|deps|hypothesis|[a-z]+_cache)/" /__pycache__/
  "^${PROJECT_SOURCE_DIR}/(build|results|dist)")
include(CPack)
