#include "plan/lack.h"

#include "base/text.h"

namespace tileproof {

std::string sentence(const Lack& lack) {
  switch (lack.kind) {
    case LackKind::extension:
    case LackKind::feature: break;
    case LackKind::limit:
      return text("{} is {}, and {} are needed", lack.name, lack.offered, lack.needed);
    case LackKind::format: return text("the device cannot use {} for {}", lack.name, lack.use);
    case LackKind::path: return text("the {} path has no {}", lack.name, lack.use);
    case LackKind::program:
      return text("the bundle lacks the program {}; rebuild it with `tileproof-lab layout build`",
                  lack.name);
    case LackKind::precision:
      return text("the layout {} is too coarse for Vulkan to bound enough of this picture",
                  lack.name);
  }
  return text("the device lacks {}", lack.name);
}

}  // namespace tileproof
