#pragma once

#include <initializer_list>

#include "base/names.h"
#include "base/random.h"
#include "plan/geometry.h"

namespace tileproof::explore {

// Seeded choices. No expression may throw twice, but in braces or around &&, || and ?:, since the
// order of arguments and operands is a compiler's.
class Dice : public Random {
 public:
  using Random::Random;

  int from(int least, int most) { return least + below(most - least + 1); }
  bool one_in(int count) { return below(count) == 0; }
  bool percent(int chance) { return below(100) < chance; }

  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  template <class T>
  T pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  template <NamedEnum Enum>
  Enum any() {
    return static_cast<Enum>(below(names_of(Enum{}).size()));
  }

  Rect place(Size size, Rect within) {
    return {within.x + from(0, within.width - size.width),
            within.y + from(0, within.height - size.height), size.width, size.height};
  }

  // With at least a third of each side.
  Rect part_of(Rect area) {
    const Size size{from((area.width + 2) / 3, area.width),
                    from((area.height + 2) / 3, area.height)};
    return place(size, area);
  }
};

}  // namespace tileproof::explore
