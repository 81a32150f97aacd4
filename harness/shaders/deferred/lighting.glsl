// One lighting model for each class. Reserved classes are lit like class 0.
#define ZERO REAL(0.0)
#define ONE REAL(1.0)

// GGX with Schlick's Fresnel term and Kelemen's visibility term. The cross product keeps the
// precision that 1 - dot(n, h)^2 would lose near the peak.
real3 specular(Material m, real3 l, real3 h) {
  real roughness = ONE - m.smoothness;
  real alpha = roughness * roughness;
  real3 across = cross(m.normal, h);
  real along = dot(m.normal, h) * alpha;
  real k = alpha / (dot(across, across) + along * along);
  real lh = dot(l, h);
  real grazing = ONE - lh;
  real squared = grazing * grazing;
  real3 f0 = m.specular * (ONE - m.metallic) + m.albedo * m.metallic;
  real3 fresnel = f0 + (REAL3(1.0) - f0) * (squared * squared * grazing);
  return fresnel * (k * k * REAL(0.25) / max(lh * lh, REAL(0.125)));
}

real3 reflected(Material m, real3 l, real3 v) {
  real3 h = normalize(l + v);
  real facing = dot(m.normal, l);
  real nl = max(facing, ZERO);
  real nv = max(dot(m.normal, v), ZERO);
  real3 diffuse = m.albedo * (ONE - m.metallic);
  if (m.class_id == 1u) {  // Terrain: scatters back towards the light.
    real back_scatter = max(dot(l, v) - nl * nv, ZERO) * (ONE - m.smoothness);
    return diffuse * (nl * (REAL(0.625) + back_scatter));
  }
  if (m.class_id == 2u) {  // Plant: light comes through from behind.
    real through = max(REAL(0.25) - facing, ZERO) * m.translucency;
    return diffuse * (REAL3(nl) + REAL3(1.0, 1.5, 0.25) * through);
  }
  if (m.class_id == 3u) {  // Character: cloth, with a sheen at the rim.
    real rim = (ONE - nv) * (ONE - nv);
    real3 sheen = REAL3(1.0) * (ONE - m.metallic) + m.albedo * m.metallic;
    return diffuse * (nl * REAL(0.5)) + sheen * (rim * (nl + REAL(0.25)));
  }
  if (m.class_id == 4u) {  // Skin: red wraps furthest past the terminator.
    real3 wrapped = max(REAL3(facing) + REAL3(0.625, 0.25, 0.125), ZERO);
    return diffuse * wrapped * REAL3(0.625, 0.75, 0.875) + specular(m, l, h) * nl;
  }
  if (m.class_id == 5u) {  // Hair: strands run up the surface and the highlight across them.
    real along_strand = h.y - m.normal.y * dot(m.normal, h);
    real band = max(ONE - along_strand * along_strand, ZERO);
    band *= band;
    band *= band;
    band *= band;
    band *= band;
    band *= band;
    return (diffuse * REAL(0.5) + REAL3(band * m.anisotropy)) * nl;
  }
  return (diffuse + specular(m, l, h)) * nl;
}
