#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/causes.h"
#include "gpu/device_info.h"

namespace tileproof {
class Archive;
}

namespace tileproof::exporting {

// Which rendering of a frame is exported, and how it is judged.
struct Choice {
  size_t rendering = 0;  // Among renderings_of the frame.
  // With the plainest poison and readback, of one plane if that is given.
  bool is_simplified = false;
  std::optional<int> only_plane;
  bool by_contract = false;
  int tries = 1;
};

// One that lies outside what any device may give.
struct WrongResult {
  std::string name;
  std::string place;
  std::string expected;
  std::string actual;
  int plane = -1;  // None for a query.
  int channel = 0;
  size_t texel = 0;
};

// What a device made of a rendering.
struct Observation {
  std::optional<Symptom> symptom;  // None if all was right.
  std::string breakdown;           // What the driver did, for any symptom but wrong values.
  size_t wrong_count = 0;
  std::vector<WrongResult> wrong;  // A few of them, from far apart.
};

// What the judge says of the whole frame on that device.
struct Verdict {
  bool fails = false;
  std::optional<Blame> blame;
  std::optional<Basis> basis;
  std::string rule_id;
  std::string message;
};

// The cause that a result folder has for the frame.
struct Explained {
  FoundCause cause;
  std::optional<DeviceInfo> device;
};

void transfer(Archive& archive, Choice& choice);
void transfer(Archive& archive, Observation& observation);
void transfer(Archive& archive, Verdict& verdict);

}  // namespace tileproof::exporting
