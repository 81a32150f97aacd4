// Prints one line a fault: name, kind, the faults it brings along and summary, between tabs.
// With `instructions`, one line an instruction that is counted: name, set and mutant, if any.
#include <cstdio>
#include <string_view>

#include "fault.h"
#include "mutants/table.h"

int main(int count, char** arguments) {
  using namespace tileproof::layer;
  if (count > 1 && std::string_view(arguments[1]) == "instructions") {
    for (const Mutant& mutant : all_mutants()) {
      std::printf("%s\t%s\t%s\n", mutant.instruction,
                  mutant.op == Op::OpExtInst ? "extended" : "core", mutant.name ? mutant.name : "");
    }
    return 0;
  }
  for (const Fault& fault : catalogue()) {
    std::printf("%s\t%s\t%s\t%s\n", fault.name, name_of(fault.kind), fault.hooks.with,
                fault.summary);
  }
}
