#pragma once

namespace tileproof::measure {

// Milliseconds that a fixed piece of arithmetic takes now, on every core at once. It tells a busy
// host from a slow driver, where the driver renders on those cores.
double time_yardstick();

}  // namespace tileproof::measure
