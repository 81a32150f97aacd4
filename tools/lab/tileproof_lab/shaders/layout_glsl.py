"""Writes layout.glsl, whose interface harness/shaders/deferred/gbuffer.glsl lists."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from tileproof_lab.layout.model import (
    CLASS_ROLES,
    LARGEST_NARROW,
    LIGHTING,
    STENCIL,
    Field,
    Layout,
    width,
)
from tileproof_lab.shaders import own_fields
from tileproof_lab.shaders.arithmetic import HELPERS
from tileproof_lab.shaders.engine import EngineCode
from tileproof_lab.shaders.field_types import (
    constructor,
    field_type,
    is_held,
    member,
    only_if,
    own_member,
    texel,
    texel_type,
    vector_type,
)
from tileproof_lab.shaders.packing import pack_statements, sign_extended, unpack_statements

# By the member of Material: its constructor, and what it is without a field.
_MATERIAL = {
    "albedo": ("REAL3", "0.5"),
    "class": ("uint", "0"),
    "normal": ("REAL3", "0.0, 0.0, 1.0"),
    "smoothness": ("REAL", "0.5"),
    "metallic": ("REAL", "0.0"),
    "translucency": ("REAL", "0.0"),
    "anisotropy": ("REAL", "0.0"),
    "occlusion": ("REAL", "1.0"),
    "shadow": ("REAL", "1.0"),
    "specular": ("REAL3", "0.04"),
    "emissive": ("REAL3", "0.0"),
    "depth": ("float", "0.0"),
}


def _block(head: str, lines: Iterable[str], end: str = "}") -> str:
    return "\n".join([f"{head} {{", *(f"  {line}" for line in lines), end, ""])


def _definitions(layout: Layout) -> Iterator[str]:
    yield f"const uint FIELD_COUNT = {len(layout.fields)}u;"
    light = f"g.{texel(layout, LIGHTING)}.rgb" if layout.field_in(LIGHTING) else "vec3(0.0)"
    yield f"#define LIGHT_FROM_GEOMETRY(g) {light}"
    for role in ("emissive", "depth"):
        if layout.field_with_role(role):
            yield f"#define HAS_{role.upper()}"
    members = [f"{field_type(layout, field)} {member(field)};" for field in layout.fields]
    members += [f"{vector_type(f.own.size)} {own_member(f)};" for f in layout.fields if f.own]
    yield _block("struct Fields", members, "};")
    attachments = [*range(len(layout.attachments)), *([LIGHTING] * bool(layout.field_in(LIGHTING)))]
    slots = (f"{texel_type(layout, each)} {texel(layout, each)};" for each in attachments)
    yield _block("struct GBuffer", slots, "};")


def _load_fields(layout: Layout) -> str:
    lines = ["Fields f;"]
    for index, field in enumerate(layout.fields):
        words = f"material_words[first_word + {index}u]"
        value = f"{constructor(field_type(layout, field))}(uintBitsToFloat({words}))"
        if STENCIL in field.attachments:
            value = "draw.class_id"
        elif field.is_integer:
            signed = sign_extended(f"{words}.x", width(field.components[0]))
            value = f"uint({signed})" if field.signed else f"{words}.x"
        elif field.is_normal:
            lines.append(f"real3 given_{field.name} = {value};")
            mesh = " + mesh_normal" if field.role == "normal" else ""
            value = f"normalize(given_{field.name}{mesh})"
        elif field.role == "depth":
            value = f"clamp({value} + gl_FragCoord.z, 0.0, 1.0)"
        elif field.own:
            own = own_fields.own_value(field.own, f"uintBitsToFloat({words})")
            lines.append(f"f.{own_member(field)} = {own};")
        lines.append(f"f.{member(field)} = {value};")
    return _block("Fields load_fields(uint first_word, real3 mesh_normal)", [*lines, "return f;"])


def _zero(layout: Layout, field: Field) -> str:
    return f"f.{member(field)} = {constructor(field_type(layout, field))}(0);"


def _before_unpacking(layout: Layout) -> Iterator[str]:
    yield "Fields f;"
    if field := layout.field_in(STENCIL):
        yield f"f.{member(field)} = draw.class_id;"
    if field := layout.field_in(LIGHTING):
        yield _zero(layout, field)


def _unpack(layout: Layout, theirs: list[str] | None) -> Iterator[str]:
    yield from _before_unpacking(layout)
    yield from theirs or []
    yield from unpack_statements(layout, [f for f in layout.fields if f.own or not theirs])
    for field in layout.fields:
        # Many engines leave this to lighting, as these are close to unit length already.
        if theirs and field.encoding in ("normal", "normal_xy"):
            yield f"f.{member(field)} = normalize(f.{member(field)});"
        if field.when:
            yield f"if (!({is_held(layout, field)})) {_zero(layout, field)}"
        if field.own:  # Arbitrary bits may decode to what the engine could not pack again.
            yield f"f.{own_member(field)} = {own_fields.own_value(field.own, 'vec4(0.75)')};"
    yield "return f;"


def _packing(layout: Layout, engine_calls: Mapping[str, list[str]]) -> list[str]:
    def pack(key: str, fields: list[Field]) -> list[str]:
        if key not in engine_calls:
            return pack_statements(layout, fields)
        return [*engine_calls[key], *own_fields.carry_statements(layout, fields)]

    take_shadow = [
        f"f.{member(field)} = {constructor(field_type(layout, field))}(shadow);"
        for field in layout.fields
        if field.written == "ambient"
    ]
    return [
        _block(
            "GBuffer pack_gbuffer(Fields f)",
            ["GBuffer g;", *pack("pack", layout.geometry_fields), "return g;"],
        ),
        _block(
            "GBuffer pack_after_ambient(Fields f, real shadow)",
            ["GBuffer g;", *take_shadow, *pack("repack", layout.lighting_fields), "return g;"],
        ),
        _block("Fields unpack_gbuffer(GBuffer g)", _unpack(layout, engine_calls.get("unpack"))),
    ]


def _own_round_trip(layout: Layout, engine_calls: Mapping[str, list[str]]) -> list[str]:
    """With no engine, each value comes back as it was given."""
    if not any(field.own for field in layout.fields):
        return []
    functions, back = [], "given"
    if engine_calls:
        storing = own_fields.storage_statements(layout)
        unpacking = [*_before_unpacking(layout), *engine_calls["unpack"], "return f;"]
        packing = ["GBuffer g;"]
        if repack := engine_calls.get("repack"):
            packing += ["if (repacks) {", *repack, "return g;", "}"]
        packing += [*engine_calls["pack"], "return g;"]
        back = "own_unpack(as_stored(own_pack(given, repacks)))"
        functions = [
            own_fields.STORAGE,
            _block("GBuffer own_pack(Fields f, bool repacks)", packing),
            _block("GBuffer as_stored(GBuffer given)", ["GBuffer g;", *storing, "return g;"]),
            _block("Fields own_unpack(GBuffer g)", unpacking),
        ]
    lines = [f"Fields f = {back};", *own_fields.outcome_statements(layout), "return vec4(0.0);"]
    return [
        *functions,
        _block("vec4 own_round_trip(Fields given, uint index, bool repacks)", lines),
    ]


def _mix_decal_fields(layout: Layout) -> str:
    lines = ["float wide_opacity = float(opacity);"]
    for field in (field for field in layout.fields if field.decals):
        below, decal = f"below.{member(field)}", f"decal.{member(field)}"
        if field.is_integer:
            value = f"opacity >= REAL(0.5) ? {decal} : {below}"
        elif field_type(layout, field).startswith("real"):
            value = f"{below} * (REAL(1.0) - opacity) + {decal} * opacity"
        else:
            value = f"{below} * (1.0 - wide_opacity) + {decal} * wide_opacity"
        lines.append(f"{below} = normalize({value});" if field.is_normal else f"{below} = {value};")
    head = "Fields mix_decal_fields(Fields below, Fields decal, real opacity)"
    return _block(head, [*lines, "return below;"])


def _class_test(field: Field, role: str) -> str | None:
    """When a field has a role: empty for always, and None for never."""
    overrides = sorted(field.class_roles.items()) if role in CLASS_ROLES else []
    if field.role == role:
        return " && ".join(f"m.class_id != {c}u" for c, its in overrides if its != role)
    return " || ".join(f"m.class_id == {c}u" for c, its in overrides if its == role) or None


def _material_of(layout: Layout) -> str:
    lines = ["Material m;"]
    for name, (kind, default) in _MATERIAL.items():
        target = "m.class_id" if name == "class" else f"m.{name}"
        lines.append(f"{target} = {kind}({default});")
        sources = {name: ""} | ({"roughness": "REAL(1.0) - "} if name == "smoothness" else {})
        for (role, before), field in product(sources.items(), layout.fields):
            if (test := _class_test(field, role)) is not None:
                value = f"f.{member(field)}"
                if field.is_wide:  # Lighting in half precision must not overflow.
                    value = f"clamp({value}, -{LARGEST_NARROW}.0, {LARGEST_NARROW}.0)"
                assign = f"{target} = {before}{kind}({value});"
                lines.append(only_if(is_held(layout, field), only_if(test, assign)))
    return _block("Material material_of(Fields f)", [*lines, "return m;"])


def _field_value(layout: Layout) -> str:
    lines = []
    for index, field in enumerate(layout.fields):
        value = f"f.{member(field)}"
        if field.is_integer:
            parts = [f"{value} & 0xffffu", f"{value} >> 16"]
        else:
            parts = [f"{value}.{axis}" for axis in "xyzw"[: field.size]]
        padded = ", ".join([*parts, "0.0", "0.0", "0.0"][:4])
        lines.append(f"if (index == {index}u) return vec4({padded});")
    return _block("vec4 field_value(Fields f, uint index)", [*lines, "return vec4(0.0);"])


def layout_glsl(layout: Layout, engine: EngineCode | None) -> str:
    return "\n".join(
        [
            *_definitions(layout),
            HELPERS,
            _load_fields(layout),
            engine.definitions if engine else "",
            *_packing(layout, engine.calls if engine else {}),
            *_own_round_trip(layout, engine.calls if engine else {}),
            _mix_decal_fields(layout),
            _material_of(layout),
            _field_value(layout),
        ]
    )
