#pragma once

#include "export/cpp_text.h"
#include "gpu/trace/trace.h"

namespace tileproof::exporting {

// Writes the arguments of calls as C++. What they point to is declared in the listing first.
class ValueWriter {
 public:
  ValueWriter(const gpu::DeviceNeeds& needs, Listing& listing) : needs_(needs), listing_(listing) {}

  // `member` is the name that the value has in its structure or its call.
  std::string text_of(const gpu::ApiValue& value, std::string_view member);
  std::string flags_text(std::string_view type, uint64_t bits);
  std::string_view type_name(const gpu::ApiEntry& type) const;

  // A value that only the running program knows.
  static gpu::ApiValue expression(const std::string& words);
  static gpu::ApiValue depth_stencil_clear(const gpu::ApiValue& clear);

  std::map<uint64_t, std::string> handles;

 private:
  std::string_view spelling(std::string_view name, const gpu::Providers& providers) const;
  std::string number_text(const gpu::ApiValue& value, std::string_view member) const;
  std::string structure_text(const gpu::ApiValue& value);
  std::string elements_text(const gpu::ApiValue& value, std::string_view member);
  std::string pointer_text(const gpu::ApiValue& value, std::string_view member);

  const gpu::DeviceNeeds& needs_;
  Listing& listing_;
};

}  // namespace tileproof::exporting
