#pragma once

// Defined in a file that build_identity.cmake writes.
namespace tileproof {

extern const char* const kVersion;
extern const char* const kBuildHash;

}  // namespace tileproof
