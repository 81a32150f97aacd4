#pragma once

#include "export/areas.h"
#include "export/cpp_text.h"
#include "gpu/scribe.h"

namespace tileproof::exporting {

// Adds the statements that compare what the host has fetched with what is allowed.
class CheckWriter {
 public:
  // With `compares_tries`, each try must also give what the first did.
  CheckWriter(const Plan& plan, const Allowed& allowed, std::vector<Area> areas,
              bool compares_tries)
      : plan_(plan), allowed_(allowed), areas_(std::move(areas)), compares_tries_(compares_tries) {}

  void add_rows(const std::string& address, const gpu::FetchedRows& fetched, Listing& to) const;
  // The counts are all those of one query by one route.
  void add_counts(const std::string& address, const std::vector<gpu::FetchedCount>& counts,
                  Listing& to) const;

 private:
  const Plan& plan_;
  const Allowed& allowed_;
  std::vector<Area> areas_;
  bool compares_tries_;
};

}  // namespace tileproof::exporting
