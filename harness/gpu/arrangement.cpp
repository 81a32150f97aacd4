#include "gpu/arrangement.h"

#include <algorithm>
#include <bit>
#include <map>

namespace tileproof::gpu {
namespace {

// A whole number of any primitive, which 16 bits can index with room to spare.
constexpr uint32_t kMostInAPiece = 30000;

// Where most meshes have wide indices, an engine still gives some narrow ones.
int index_bytes_of(const Mesh& mesh, const Ways& ways, size_t number) {
  if (!ways.is_indexed() && mesh.restarts.empty()) return 0;
  const bool are_most_wide =
      ways.draws == way::Draws::indexed32 || ways.draws == way::Draws::indexed_counted;
  const bool is_wide = (are_most_wide && number % 3 != 2) ||
                       (!mesh.is_list() && mesh.vertices.size() > kMostInAPiece);
  return is_wide ? 4 : 2;
}

// The vertices at which each command begins, and the end. An indirect draw has several if it can.
std::vector<uint32_t> cuts_in(const Mesh& mesh, const Ways& ways, bool may_be_halved) {
  const auto count = static_cast<uint32_t>(mesh.vertices.size());
  if (!mesh.is_list() || ways.draws == way::Draws::direct) return {0, count};
  const uint32_t corners = mesh.corner_count();
  const uint32_t half = (count / corners + 1) / 2 * corners;
  std::vector<uint32_t> cuts;
  for (uint32_t at = 0; at < count;
       at += std::min(ways.is_indirect() && may_be_halved ? half : count, kMostInAPiece))
    cuts.push_back(at);
  cuts.push_back(count);
  return cuts;
}

}  // namespace

Arrangement::Arrangement(const Mesh& mesh, bool is_instanced, const Ways& ways, size_t number,
                         bool may_be_halved)
    : index_bytes(index_bytes_of(mesh, ways, number)) {
  if (ways.draws != way::Draws::direct || is_instanced || index_bytes > 0)
    vertices = {kDecoy, kDecoy + 1, kDecoy + 2};
  if (index_bytes > 0) indices = {0, 1, 2};
  if (is_instanced) instances = {kDecoy};
  const auto add = [&](const Mesh* source, uint32_t first, uint32_t end) {
    return index_bytes > 0 ? add_indexed(source, first, end, number % 2 == 1)
                           : add_in_order(first, end);
  };
  const DrawRange corners = is_instanced ? add(nullptr, 0, 3) : DrawRange{};
  const std::vector<uint32_t> cuts = cuts_in(mesh, ways, may_be_halved);
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    DrawRange& range =
        ranges.emplace_back(is_instanced ? corners : add(&mesh, cuts[i], cuts[i + 1]));
    if (!is_instanced) continue;
    range.first_instance = static_cast<uint32_t>(instances.size());
    range.instances = (cuts[i + 1] - cuts[i]) / 3;
    for (uint32_t vertex = cuts[i]; vertex < cuts[i + 1]; vertex += 3) instances.push_back(vertex);
  }
}

DrawRange Arrangement::add_in_order(uint32_t first, uint32_t end) {
  const DrawRange range{.count = end - first, .first = static_cast<uint32_t>(vertices.size())};
  for (uint32_t vertex = first; vertex < end; ++vertex) vertices.push_back(vertex);
  return range;
}

// Equal vertices are stored once, from the last to the first. High indices end with the greatest
// that 16 bits allow, or pass it, and a negative offset brings them back.
DrawRange Arrangement::add_indexed(const Mesh* mesh, uint32_t first, uint32_t end,
                                   bool has_high_indices) {
  using Bits = std::array<uint32_t, sizeof(Vertex) / 4>;
  const auto base = static_cast<uint32_t>(vertices.size());
  std::map<Bits, uint32_t> places;
  std::vector<uint32_t> place_of(end - first);
  for (uint32_t vertex = end; vertex-- > first;) {
    const Bits bits = mesh ? std::bit_cast<Bits>(mesh->vertices[vertex]) : Bits{vertex};
    const auto [found, is_new] = places.emplace(bits, places.size());
    if (is_new) vertices.push_back(vertex);
    place_of[vertex - first] = found->second;
  }
  const std::span<const uint32_t> restarts = mesh ? mesh->restarts : std::span<const uint32_t>{};
  const uint32_t past_greatest = index_bytes == 4 ? 0x10002 : restarts.empty() ? 0x10000 : 0xffff;
  const auto unique = static_cast<uint32_t>(places.size());
  const uint32_t least = has_high_indices ? past_greatest - std::min(unique, past_greatest) : 0;
  DrawRange range{.first = static_cast<uint32_t>(indices.size()),
                  .vertex_offset = static_cast<int32_t>(base) - static_cast<int32_t>(least)};
  auto restart = restarts.begin();
  for (uint32_t vertex = first; vertex < end; ++vertex) {
    for (; restart != restarts.end() && *restart == vertex; ++restart)
      indices.push_back(UINT32_MAX);
    indices.push_back(least + place_of[vertex - first]);
  }
  range.count = static_cast<uint32_t>(indices.size()) - range.first;
  return range;
}

const Vertex& vertex_of(const Mesh& mesh, uint32_t stored) {
  static constexpr std::array<Vertex, 3> kCorners{{{{-1, -1, 0}}, {{1, -1, 0}}, {{-1, 1, 0}}}};
  return stored >= Arrangement::kDecoy ? kCorners[stored - Arrangement::kDecoy]
                                       : mesh.vertices[stored];
}

}  // namespace tileproof::gpu
