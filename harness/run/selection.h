#pragma once

#include "judge/suite.h"
#include "run/options.h"

namespace tileproof {

struct Shard {
  size_t part;  // From 1.
  size_t parts;
};

// Throws BadInput unless it is I/N.
Shard shard_numbers(const std::string& shard);
// "01/04" becomes "1/4".
std::string plain_shard(const std::string& shard);

SuiteSource source_of(const Selection& selection);

// The indices of the cases that every option keeps, in suite order. Throws BadInput if none is.
std::vector<size_t> select_cases(const Suite& suite, const Selection& selection);

// The two halves of that.
std::vector<size_t> cases_of_all_shards(const Suite& suite, const Selection& selection);
std::vector<size_t> take_shard(const std::vector<size_t>& indices, const std::string& shard);

}  // namespace tileproof
