#pragma once

#include "plan/plan.h"

// One use of a program, as its meaning sees it. Everything here throws InvalidPlan.
namespace tileproof {

struct Use {
  const Plan& plan;
  const Invocation& invocation;

  const Meaning& meaning() const { return invocation.program.meaning(); }
  // For what a meaning needs of its use, beyond the program's interface.
  void require(bool holds, std::string_view need) const;

  // Constants, as the shader gets them.
  float real(const std::string& name, size_t component = 0) const;
  uint32_t integer(const std::string& name, size_t component = 0) const;
  const Texture& texture(size_t index) const;
  // The view of one that is flat, and clamped to its edge.
  int plain_texture(size_t index) const;
  const std::vector<Codes>& buffer() const;
};

struct DrawUse : Use {
  const Pass& pass;
  const Step& step;
  const Draw& draw;
};

struct DispatchUse : Use {
  const Dispatch& dispatch;
};

}  // namespace tileproof
