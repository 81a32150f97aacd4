#pragma once

#include <span>

#include "plan/format.h"

namespace tileproof {
class Program;
}

namespace tileproof::gpu {

class Capabilities;

// Rows of a plane, as the host finds them.
struct FetchedRows {
  int plane = 0;
  int first_row = 0;
  int rows = 0;
  FormatInfo layout;  // Of a sample. A shader that reads one back hands over carriers.
};

// One of the counts whose sum is a query's. A word of the same size follows: its availability.
struct FetchedCount {
  int query = 0;
  int route = 0;  // A QueryRoute.
  size_t offset = 0;
  size_t bytes = 0;
};

// Stands in for the driver of a device, and writes down what the GPU layer asks of it.
class Scribe {
 public:
  virtual ~Scribe() = default;

  // Gets the address of each argument, and fills in what the command gives. Every call succeeds.
  virtual void take_call(const char* command, std::span<const void* const> arguments) = 0;
  // May make the device seem a lesser one.
  virtual void withhold_from(Capabilities& capabilities) = 0;

  // What the calls do not show. The next shader module is of this program.
  virtual void note_program(const Program& program) = 0;
  // The calls from here on are this thread's. The first has 0.
  virtual void note_thread(size_t number) = 0;
  // The host reads a result, in mapped memory or, with null, in what the last call gave it.
  virtual void note_rows(const uint8_t* at, const FetchedRows& rows) = 0;
  virtual void note_count(const uint8_t* at, const FetchedCount& count) = 0;
};

}  // namespace tileproof::gpu
