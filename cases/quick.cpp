#include "case/case.h"

namespace tileproof {

bool is_quick(const std::string& name) { return name.find("/subpass") != std::string::npos; }

}  // namespace tileproof
