#pragma once

#include "export/cpp_text.h"

namespace tileproof::exporting {

// Adds the statements that put these bytes at an offset from the pointer `base`.
void add_host_write(const std::string& base, size_t offset, std::string_view bytes, Listing& to);

// Such as "mapped.bytes + 256".
std::string address_text(const std::string& base, size_t offset);

}  // namespace tileproof::exporting
