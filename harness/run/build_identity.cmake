# Run as a script. Hashes the sources that decide a verdict, so that two builds of the same sources
# agree whatever their compiler or processor. OUTPUT is touched only when it changes.
set(generator layout/* shaders/* builtin.py bundle.py)
list(TRANSFORM generator PREPEND tools/lab/tileproof_lab/)
set(patterns harness/* cases/* golden/* layouts/* ${generator})
list(TRANSFORM patterns PREPEND ${ROOT}/)
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${patterns})
list(FILTER sources INCLUDE REGEX "(^|/)[^./][^/]*\\.(h|cpp|glsl|vert|frag|comp|png|toml|py)$")

set(listing "")
foreach(source IN LISTS sources)
  file(SHA256 ${ROOT}/${source} hash)
  string(APPEND listing "${hash} ${source}\n")
endforeach()
string(SHA256 build "${listing}")
string(SUBSTRING ${build} 0 16 build)

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "run/build_identity.h"

const char* const tileproof::kVersion = "@VERSION@";
const char* const tileproof::kBuildHash = "@build@";
]] @ONLY)
