#include "run/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace tileproof {
namespace {

constexpr size_t kCaselistLimitMib = 8;
constexpr size_t kMostShards = 100'000;

// GoogleTest's form: globs joined by ':', and after a '-' the globs to leave out.
class NameFilter {
 public:
  explicit NameFilter(const std::vector<std::string>& filters) {
    for (const std::string& filter : filters) {
      if (filter.find_first_not_of(":-") == std::string::npos) {
        throw BadInput(text("--filter '{}' has no pattern in it", filter));
      }
      const size_t dash = filter.find('-');
      add(filter.substr(0, dash), wanted_);
      if (dash != std::string::npos) add(filter.substr(dash + 1), unwanted_);
    }
  }

  bool keeps(const CaseInfo& info) const {
    const auto matches = [&](const std::string& glob) {
      return fnmatch(glob.c_str(), info.name.c_str(), 0) == 0 ||
             fnmatch(glob.c_str(), info.plain_name.c_str(), 0) == 0;
    };
    return (wanted_.empty() || std::any_of(wanted_.begin(), wanted_.end(), matches)) &&
           std::none_of(unwanted_.begin(), unwanted_.end(), matches);
  }

 private:
  static void add(const std::string& list, std::vector<std::string>& globs) {
    for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
      end = std::min(list.find(':', start), list.size());
      if (end > start) globs.push_back(list.substr(start, end - start));
    }
  }

  std::vector<std::string> wanted_;
  std::vector<std::string> unwanted_;
};

std::string without_comment_and_blanks(std::string line) {
  line = line.substr(0, line.find('#'));
  line.erase(line.find_last_not_of(" \t") + 1);
  return line.erase(0, line.find_first_not_of(" \t"));
}

std::set<size_t> read_caselist(const std::string& path, const std::vector<CaseInfo>& cases) {
  std::string list = read_file(path, kCaselistLimitMib);
  if (list.find('\0') != std::string::npos) {
    throw BadInput(text("{} is UTF-16 or not text; save it as UTF-8", path));
  }
  if (list.starts_with("\xef\xbb\xbf")) list.erase(0, 3);

  std::map<std::string, size_t> index_of;
  for (size_t i = 0; i < cases.size(); ++i)
    index_of[lower_case(cases[i].name)] = index_of[lower_case(cases[i].plain_name)] = i;
  std::set<size_t> listed;
  for (size_t start = 0, line = 1; start < list.size(); ++line) {
    const size_t end = std::min(list.find_first_of("\r\n", start), list.size());
    const std::string name = without_comment_and_blanks(list.substr(start, end - start));
    start = end + (list.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    if (name.empty()) continue;
    const auto found = index_of.find(lower_case(name));
    if (found == index_of.end()) {
      throw BadInput(text("{}:{}: there is no case '{:.200}'; `tileproof list` prints the names",
                          path, line, name));
    }
    listed.insert(found->second);
  }
  if (listed.empty()) throw BadInput(text("{} names no case", path));
  return listed;
}

// 0 for anything but a whole number.
size_t number_in(std::string_view digits) {
  size_t number = 0;
  const char* first = std::to_address(digits.begin());
  const char* end = first + digits.size();
  return std::from_chars(first, end, number).ptr == end ? number : 0;
}

}  // namespace

Shard shard_numbers(const std::string& shard) {
  const size_t slash = shard.find('/');
  const size_t part = number_in(shard.substr(0, slash));
  const size_t parts = slash == std::string::npos ? 0 : number_in(shard.substr(slash + 1));
  if (part < 1 || part > parts) {
    throw BadInput(text("--shard must be I/N with I from 1 to N, such as 1/4, not '{}'", shard));
  }
  if (parts > kMostShards) {
    throw BadInput(text("--shard {} has more than {} shards", shard, with_commas(kMostShards)));
  }
  return {part, parts};
}

// Dealt out like cards, so that each shard gets its share of every group.
std::vector<size_t> take_shard(const std::vector<size_t>& indices, const std::string& shard) {
  const auto [part, parts] = shard_numbers(shard);
  std::vector<size_t> taken;
  for (size_t i = 0; i < indices.size(); ++i) {
    if (i % parts == part - 1) taken.push_back(indices[i]);
  }
  if (taken.empty()) {
    throw BadInput(text("shard {} is empty: only {} selected", shard, indices.size()));
  }
  return taken;
}

std::string plain_shard(const std::string& shard) {
  const auto [part, parts] = shard_numbers(shard);
  return text("{}/{}", part, parts);
}

SuiteSource source_of(const Selection& selection) {
  return {.bundle_file = selection.layout,
          .frame_file = selection.frame,
          .path = selection.path,
          .ways = selection.recording,
          .seeds = selection.seeds};
}

std::vector<size_t> cases_of_all_shards(const Suite& suite, const Selection& selection) {
  const std::vector<CaseInfo>& cases = suite.cases();
  std::vector<size_t> indices(cases.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto keep = [&](const std::string& option, const auto& wanted) {
    const char* among = indices.size() < cases.size() ? " of those that other options keep" : "";
    std::erase_if(indices, [&](size_t i) { return !wanted(i); });
    if (indices.empty()) {
      throw BadInput(
          text("{} matches no case{}; `tileproof list` prints the names", option, among));
    }
  };

  const NameFilter filter(selection.filter);
  if (!selection.filter.empty()) {
    keep(text("--filter '{}'", joined(selection.filter, "' --filter '")),
         [&](size_t i) { return filter.keeps(cases[i]); });
  }
  if (selection.caselist) {
    const std::set<size_t> listed = read_caselist(*selection.caselist, cases);
    keep("--caselist", [&](size_t i) { return listed.contains(i); });
  }
  if (selection.quick) keep("--quick", [&](size_t i) { return cases[i].quick; });
  if (selection.layout_only) {
    if (!selection.layout) throw BadInput("--layout-only needs --layout");
    keep("--layout-only", [&](size_t i) { return cases[i].takes_any_layout; });
  }
  return indices;
}

std::vector<size_t> select_cases(const Suite& suite, const Selection& selection) {
  return take_shard(cases_of_all_shards(suite, selection), selection.shard.value_or("1/1"));
}

}  // namespace tileproof
