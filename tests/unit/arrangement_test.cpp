// However a mesh is stored and drawn, input assembly must make the same primitives of it.

#include "gpu/arrangement.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"

namespace tileproof::gpu {
namespace {

// Few distinct vertices make indices repeat. Each is known by its material.
Mesh numbered_mesh(Topology topology, uint32_t count, uint32_t distinct = UINT32_MAX) {
  Random random(count);
  Mesh mesh{.topology = topology};
  for (uint32_t v = 0; v < count; ++v)
    mesh.vertices.push_back({.material = 1 + random.next() % distinct});
  return mesh;
}

void add_materials(const Mesh& mesh, std::vector<uint32_t>& materials) {
  for (const Corners& primitive : mesh.primitives()) {
    for (const uint32_t v : primitive) materials.push_back(mesh.vertices[v].material);
  }
}

// The vertices that a device fetches for one instance of one command.
Mesh fetched_by(const DrawRange& range, uint32_t instance, const Arrangement& stored,
                const Mesh& mesh) {
  const uint32_t restart = stored.index_bytes == 2 ? 0xffff : UINT32_MAX;
  Mesh fetched{.topology = mesh.topology};
  for (uint32_t i = range.first; i < range.first + range.count; ++i) {
    int64_t place = i;
    if (stored.index_bytes > 0) {
      const uint32_t index = stored.indices.at(i) & restart;
      if (index == restart && !mesh.restarts.empty()) {
        fetched.restarts.push_back(fetched.vertices.size());
        continue;
      }
      place = int64_t{index} + range.vertex_offset;
    }
    const uint32_t first = stored.instances.empty() ? 0 : stored.instances.at(instance);
    fetched.vertices.push_back(vertex_of(mesh, first + stored.vertices.at(place)));
  }
  return fetched;
}

std::vector<uint32_t> materials_drawn(const Arrangement& stored, const Mesh& mesh) {
  std::vector<uint32_t> materials;
  for (const DrawRange& range : stored.ranges) {
    for (uint32_t i = 0; i < range.instances; ++i)
      add_materials(fetched_by(range, range.first_instance + i, stored, mesh), materials);
  }
  return materials;
}

void expect_same_primitives(const Mesh& mesh, way::Draws draws, bool is_instanced = false) {
  std::vector<uint32_t> wanted;
  add_materials(mesh, wanted);
  for (const size_t number : {0, 1}) {
    EXPECT_TRUE(materials_drawn({mesh, is_instanced, {.draws = draws}, number}, mesh) == wanted)
        << name_of(mesh.topology) << ", " << name_of(draws) << ", mesh " << number << " of "
        << mesh.vertices.size() << " vertices and " << mesh.restarts.size() << " restarts";
  }
}

TEST(Arrangement, every_way_draws_the_primitives_of_the_mesh_in_order) {
  for (const way::Draws draws : every<way::Draws>()) {
    for (const Topology topology : every<Topology>()) {
      for (const uint32_t count : {6, 18, 42}) {
        Mesh mesh = numbered_mesh(topology, count, 11);
        expect_same_primitives(mesh, draws);
        if (topology == Topology::triangles) expect_same_primitives(mesh, draws, true);
        if (mesh.is_list()) continue;
        mesh.restarts = {0, 3, 3, count - 1};
        expect_same_primitives(mesh, draws);
      }
    }
  }
}

TEST(Arrangement, more_vertices_than_16_bits_can_count_are_still_drawn) {
  expect_same_primitives(numbered_mesh(Topology::triangles, 66'000), way::Draws::indexed16);
  Mesh strip = numbered_mesh(Topology::triangle_strip, 66'000);
  strip.restarts = {40'000};
  expect_same_primitives(strip, way::Draws::indexed16);
}

TEST(Arrangement, a_driver_that_drops_an_offset_draws_something_else) {
  const Mesh mesh = numbered_mesh(Topology::triangles, 12);
  const Arrangement right(mesh, false, {.draws = way::Draws::indexed16}, 0);
  Arrangement no_first = right;
  no_first.ranges[0].first = 0;
  EXPECT_NE(materials_drawn(no_first, mesh), materials_drawn(right, mesh));
  Arrangement no_offset = right;
  no_offset.ranges[0].vertex_offset = 0;
  EXPECT_NE(materials_drawn(no_offset, mesh), materials_drawn(right, mesh));
}

TEST(Arrangement, indices_reach_the_edge_of_their_type_and_indirect_draws_are_several) {
  const Mesh mesh = numbered_mesh(Topology::triangles, 12);
  const auto arranged = [&](way::Draws draws) { return Arrangement(mesh, false, {draws}, 1); };
  EXPECT_EQ(std::ranges::max(arranged(way::Draws::indexed16).indices), 0xffffU);
  EXPECT_GT(std::ranges::max(arranged(way::Draws::indexed32).indices), 0xffffU);
  EXPECT_GT(arranged(way::Draws::indirect).ranges.size(), 1U);
  EXPECT_EQ(arranged(way::Draws::direct).vertices.size(), mesh.vertices.size());
}

}  // namespace
}  // namespace tileproof::gpu
