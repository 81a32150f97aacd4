#pragma once

// What tells a slow driver from a busy host, where the driver runs on the host's cores.
namespace tileproof::measure {

// Milliseconds that a fixed piece of arithmetic takes now.
double time_yardstick();

// Milliseconds that this process's threads have so far spent waiting for a core, added up. Always 0
// where the kernel does not say.
double time_kept_waiting();

}  // namespace tileproof::measure
