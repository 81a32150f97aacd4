#pragma once

#include "run/results.h"

// The files that go with a case: its pictures and decoded values, in DIR/images/<case>/.
namespace tileproof {

// Writes them and enters their paths in the record. What does not fit on the disk is left out.
void save_evidence(const std::string& folder, const CaseResult& result, CaseRecord& record);

uint64_t evidence_bytes(const std::string& folder, const CaseRecord& record);
void remove_evidence(const std::string& folder, const CaseRecord& record);

void write_png(const std::string& path, const Picture& picture);

}  // namespace tileproof
