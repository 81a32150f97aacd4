#pragma once

#include "base/random.h"
#include "program/tree/builder.h"

// Generated programs are made of rows, each of which computes one value from a few operands.
namespace tileproof::programs {

using namespace tree;

// The values that an operand is drawn from. All but `words` have edges among them.
enum class Pool {
  any,
  moderate,   // Floats of no extreme size.
  bit_count,  // From 0 to 32.
  exponent,
  specials,  // With NaN, the infinities and both zeros.
  denormals,
  words  // Random bits.
};

struct Operand {
  Type type;
  Pool pool = Pool::any;
};

struct Row {
  std::string topic;  // What a failure says that it is about, if its operations do not.
  std::vector<Operand> operands;
  std::function<Value(Builder&, const Values&)> body;  // Gives a scalar or a vector.
  uint16_t marks = 0;                                  // kRelaxed or kPrecise, throughout.
  int foldings = 0;  // Unless it is 0, the row is there so many times, with constant operands.
};

// A row with two uvec4 of any bits, which gives a uvec4 for all of them.
using Routine = std::function<Value(Builder&, Value, Value)>;

inline Row routine(std::string topic, const Routine& body) {
  return {std::move(topic),
          {{uint(4), Pool::words}, {uint(4), Pool::words}},
          [=](Builder& b, const Values& x) { return body(b, x[0], x[1]); }};
}

// Marks the operation that a row is there for.
inline Value subject(Value value) { return value.builder()->marked(value, kSubject); }

// So that the order of what is mixed in counts, and every bit of it.
inline Value mixed(Value sum, Value more) { return (sum ^ (sum >> 13)) * 31 + more; }

// By its number: <, <=, >, >=, == or !=.
inline constexpr int kComparisons = 6;
inline constexpr int kFirstEquality = 4;
Value compared(Value a, int comparison, Value b);

// Mixes in every scalar of a value of any type. Its floats are multiples of an eighth.
Value digest_of(Value sum, Value value);
// Down to a scalar, by computed indices wherever there can be one.
Value somewhere_in(Value pointer, Value word);

}  // namespace tileproof::programs
