add_library(tileproof_stb STATIC ${PROJECT_SOURCE_DIR}/cmake/stb.c)
target_link_libraries(tileproof_stb PUBLIC deps::stb)

add_library(tileproof_base STATIC model/phase_clock.cpp model/picture.cpp model/text.cpp)
target_link_libraries(tileproof_base
  PUBLIC tileproof_options deps::fmt Threads::Threads PRIVATE tileproof_stb)

add_subdirectory(run)
