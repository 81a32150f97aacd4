#pragma once

#include "deferred/deferred_frame.h"

// Draws for one class at a time, where a stencil or depth test tells the classes apart.
namespace tileproof {

// The bits of stencil that mark a surface, in a frame whose lighting finds surfaces so.
uint8_t surface_mark(const DeferredFrame& frame);

// Where the class is in stencil, a draw of surfaces becomes one for each class of its triangles,
// which marks it there.
void add_for_own_classes(const DeferredFrame& frame, const Draw& draw, Step& step);
// And a draw over them becomes one for each class of the scene, which tests for it.
void add_for_each_class(const DeferredFrame& frame, const Draw& draw, Step& step);
// The same for a light, also where the class is in depth.
void add_light_for_each_class(const DeferredFrame& frame, const Draw& draw, Step& step);

}  // namespace tileproof
