// A control's mistake, so it has no meaning: the position is rounded to half precision.

#define HALF_POSITION
#include "common/mesh.vert"
