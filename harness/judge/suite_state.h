#pragma once

#include "deferred/bundle.h"
#include "gpu/renderer.h"
#include "judge/case.h"
#include "judge/suite.h"

namespace tileproof {

struct Suite::State {
  struct Entry {
    Variant variant;
    void (*body)(Trial&);
  };

  std::optional<Bundle> bundle;
  const Layout* layout = nullptr;
  std::vector<CaseInfo> cases;
  std::vector<Entry> entries;  // One for each of the cases.
};

struct Session::State {
  gpu::Renderer renderer;
};

}  // namespace tileproof
