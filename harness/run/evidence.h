#pragma once

#include "run/results.h"

// The files that go with a case: its frame, pictures and decoded values, in DIR/images/<case>/.
namespace tileproof {

std::string file_name_of(std::string case_name);

// These write files and enter their paths in the record. What cannot be written is left out.
void save_pictures(const std::string& folder, const CaseResult& result, CaseRecord& record);
void save_frame(const std::string& folder, const Suite& suite, size_t case_index, size_t frame,
                const DeviceInfo& device, CaseRecord& record);

void report_missing_frame(const CaseRecord& record, const std::string& why);

// The decoded values count as a picture, and the frame does not.
uint64_t picture_bytes(const std::string& folder, const CaseRecord& record);
// Leaves the files that `kept` names too.
void remove_evidence(const std::string& folder, const CaseRecord& record,
                     const CaseRecord& kept = {});

void write_png(const std::string& path, const Picture& picture);

}  // namespace tileproof
