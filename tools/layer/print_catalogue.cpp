// Prints one line a fault: name, kind, the faults it brings along and summary, between tabs.
#include <cstdio>

#include "fault.h"

int main() {
  for (const tileproof::layer::Fault& fault : tileproof::layer::catalogue()) {
    std::printf("%s\t%s\t%s\t%s\n", fault.name, name_of(fault.kind), fault.hooks.with,
                fault.summary);
  }
}
