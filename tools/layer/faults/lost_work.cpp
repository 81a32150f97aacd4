// Work that is accepted and never done, so that memory keeps what it held.
#include "fault.h"

namespace tileproof::layer {
namespace {

using enum Kind;

const Faults faults{
    {"draws_nothing",
     wrong,
     "No submitted command is executed, as under Mesa's drm-shim. Fences still signal.",
     {.submit = [](Submission& s) { return set_if(true, s.executes, false); }}},
};

}  // namespace
}  // namespace tileproof::layer
