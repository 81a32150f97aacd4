#pragma once

#include <variant>

namespace tileproof {

template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};

// Calls the handler for what a variant holds. Name each handler's type, and never `auto`: a new
// alternative then does not compile until every reader handles it.
template <class Variant, class... Handlers>
decltype(auto) match(Variant& variant, Handlers... handlers) {
  return std::visit(Overloaded<Handlers...>{handlers...}, variant);
}

}  // namespace tileproof
