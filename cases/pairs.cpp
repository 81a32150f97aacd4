#include "pairs.h"

#include "base/text.h"

namespace tileproof::pairs {

Ways Row::ways() const {
  Ways chosen;
  const auto kinds = words_of_ways();
  for (size_t kind = 0; kind < digits.size(); ++kind)
    chosen.choose(kinds[kind][digits[kind] - '0']);
  return chosen;
}

std::string Row::label() const {
  return text("{}_{}x_{}_{}", digits, samples, name_of(depth),
              is_transient ? "transient" : "stored");
}

std::span<const Row> rows() {
  using enum Path;
  using enum Depth;
  // Those with one frame stand together, and share the reference's work.
  static constexpr Row kRows[]{{sampled, "23210211020001011", 1, no_depth, false},
                               {subpass, "00012311030001011", 1, no_depth, false},
                               {dynamic, "24213411113101000", 1, no_depth, false},
                               {dynamic, "13010413023111100", 1, no_depth, false},
                               {subpass, "52201302110111000", 1, no_depth, false},
                               {subpass, "34021505101201111", 1, no_depth, false},
                               {subpass, "41200513010201000", 1, no_depth, false},
                               {raster_order, "10113210110110100", 1, no_depth, false},
                               {sampled, "44112013012001110", 1, no_depth, true},
                               {sampled, "31120302120001000", 1, no_depth, true},
                               {sampled, "43221003043110001", 1, no_depth, true},
                               {dynamic, "60211213133111101", 1, no_depth, true},
                               {dynamic, "61123003021000100", 1, no_depth, true},
                               {sampled, "23123213051000100", 1, no_depth, true},
                               {subpass, "63201113011000000", 1, no_depth, true},
                               {subpass, "03020202011001100", 1, depth, false},
                               {dynamic, "60223401050110011", 1, depth, false},
                               {sampled, "44212413101000001", 1, depth, false},
                               {dynamic, "51213505122001100", 1, depth, false},
                               {raster_order, "44010404141001111", 1, depth, false},
                               {tile_image, "61220213122000110", 1, depth, false},
                               {local_read, "52010103001000010", 1, depth, false},
                               {sampled, "04021211000001001", 1, depth, true},
                               {subpass, "12023003120000101", 1, depth, true},
                               {sampled, "43212104032201101", 1, depth, true},
                               {local_read, "33001212101001000", 1, depth, true},
                               {tile_image, "53120300033000111", 1, depth, true},
                               {sampled, "13113113032000010", 1, stencil, false},
                               {sampled, "04011413120100101", 1, stencil, false},
                               {subpass, "60102213123110110", 1, stencil, false},
                               {sampled, "40100313012001011", 1, stencil, false},
                               {sampled, "21101010121000010", 1, stencil, false},
                               {subpass, "14221302111001101", 1, stencil, false},
                               {sampled, "34203303143000011", 1, stencil, false},
                               {dynamic, "12213504152201111", 1, stencil, false},
                               {subpass, "60220315030200101", 1, stencil, false},
                               {sampled, "01202500002200101", 1, stencil, false},
                               {subpass, "00012512031200011", 1, stencil, false},
                               {sampled, "03123304100000001", 1, stencil, false},
                               {raster_order, "61103112000001011", 1, stencil, false},
                               {subpass, "02200313011000000", 1, stencil, true},
                               {sampled, "24121002032001110", 1, stencil, true},
                               {sampled, "40201112100001000", 1, stencil, true},
                               {sampled, "32002111002001001", 1, stencil, true},
                               {sampled, "04223100121001001", 1, stencil, true},
                               {dynamic, "62102400043110111", 1, stencil, true},
                               {sampled, "50223201041100111", 1, stencil, true},
                               {sampled, "21013100040011010", 1, stencil, true},
                               {sampled, "51203101021000100", 1, stencil, true},
                               {tile_image, "01203003022001000", 1, stencil, true},
                               {local_read, "01020011013000110", 1, stencil, true},
                               {tile_image, "11112515141001100", 1, stencil, true},
                               {subpass, "41020100110000110", 4, no_depth, false},
                               {subpass, "42203200031000101", 4, no_depth, false},
                               {subpass, "42101001121000110", 4, no_depth, false},
                               {subpass, "21000010110001110", 4, no_depth, false},
                               {dynamic, "51010413153111000", 4, no_depth, false},
                               {subpass, "53121013100001101", 4, no_depth, false},
                               {subpass, "01021504140201100", 4, no_depth, false},
                               {sampled, "53102204121201001", 4, no_depth, false},
                               {sampled, "32223001110201111", 4, no_depth, false},
                               {tile_image, "32012111101110111", 4, no_depth, false},
                               {subpass, "30202002121001101", 4, no_depth, true},
                               {sampled, "11221515020100100", 4, no_depth, true},
                               {subpass, "33011300130001101", 4, no_depth, true},
                               {sampled, "10100010002001011", 4, no_depth, true},
                               {dynamic, "03010110003110001", 4, no_depth, true},
                               {subpass, "02023411151010001", 4, no_depth, true},
                               {sampled, "34001004013000100", 4, no_depth, true},
                               {sampled, "30120414012001110", 4, no_depth, true},
                               {local_read, "24122300132200101", 4, no_depth, true},
                               {local_read, "62212514041000000", 4, no_depth, true},
                               {sampled, "22113302102001111", 4, depth, false},
                               {subpass, "33110402133111001", 4, depth, false},
                               {subpass, "30123211011000010", 4, depth, false},
                               {subpass, "03202000102000110", 4, depth, false},
                               {sampled, "20122003030000000", 4, depth, false},
                               {subpass, "34003113131001100", 4, depth, false},
                               {subpass, "64010312143011000", 4, depth, false},
                               {dynamic, "42210302151001011", 4, depth, false},
                               {sampled, "02113405040201010", 4, depth, false},
                               {subpass, "63203514102101001", 4, depth, false},
                               {subpass, "24000102031000001", 4, depth, true},
                               {local_read, "60110505022110100", 4, depth, true},
                               {sampled, "01113203001000000", 4, depth, true},
                               {subpass, "43021313022000011", 4, depth, true},
                               {dynamic, "54102100052000101", 4, depth, true},
                               {sampled, "14103000051000011", 4, depth, true},
                               {subpass, "51203413030001000", 4, depth, true},
                               {subpass, "10120111141000000", 4, depth, true},
                               {sampled, "20100514030210000", 4, depth, true},
                               {sampled, "10000015052101111", 4, depth, true},
                               {subpass, "21013105102000111", 4, depth, true},
                               {raster_order, "22200101002001011", 4, depth, true},
                               {tile_image, "40121202110201101", 4, depth, true},
                               {raster_order, "53111313133001100", 4, depth, true},
                               {raster_order, "03123515150001100", 4, depth, true},
                               {subpass, "11222201132001101", 4, stencil, false},
                               {sampled, "04201501102000010", 4, stencil, false},
                               {sampled, "12222215131000001", 4, stencil, false},
                               {local_read, "40213103020110111", 4, stencil, false},
                               {raster_order, "31022012021201101", 4, stencil, false},
                               {tile_image, "24211404052000100", 4, stencil, false},
                               {dynamic, "33101402152111101", 4, stencil, true},
                               {subpass, "13203413102011110", 4, stencil, true},
                               {sampled, "63121102042001100", 4, stencil, true},
                               {sampled, "04221012040001011", 4, stencil, true},
                               {subpass, "62211301101000000", 4, stencil, true},
                               {sampled, "43102515013210000", 4, stencil, true},
                               {local_read, "12013405151001010", 4, stencil, true}};
  return kRows;
}

}  // namespace tileproof::pairs
