"""Writes layout.glsl, whose interface harness/shaders/deferred/gbuffer.glsl lists."""

from collections.abc import Iterable, Mapping

from tileproof_lab.layout.model import CLASS_ROLES, Layout
from tileproof_lab.shaders.engine import EngineCode
from tileproof_lab.shaders.packing import (
    HELPERS,
    constructor,
    field_type,
    member,
    pack_statements,
    texel_type,
    unpack_statements,
)

_WITHOUT_A_FIELD = {
    "albedo": "REAL3(0.5)",
    "class": "0u",
    "normal": "REAL3(0.0, 0.0, 1.0)",
    "smoothness": "REAL(0.5)",
    "metallic": "REAL(0.0)",
    "translucency": "REAL(0.0)",
    "anisotropy": "REAL(0.0)",
    "occlusion": "REAL(1.0)",
    "shadow": "REAL(1.0)",
}
_ROLE_CONSTRUCTOR = {"albedo": "REAL3", "class": "uint", "normal": "REAL3"}


def _block(head: str, lines: Iterable[str], end: str = "}") -> str:
    return "\n".join([f"{head} {{", *(f"  {line}" for line in lines), end, ""])


def _structs(layout: Layout) -> str:
    members = (f"{field_type(layout, field)} {member(field)};" for field in layout.fields)
    slots = (f"{texel_type(layout, i)} slot{i + 1};" for i in range(len(layout.attachments)))
    return _block("struct Fields", members, "};") + _block("struct GBuffer", slots, "};")


def _load_fields(layout: Layout) -> str:
    lines = ["Fields f;"]
    for index, field in enumerate(layout.fields):
        words = f"material_words[first_word + {index}u]"
        value = f"{constructor(field_type(layout, field))}(uintBitsToFloat({words}))"
        if field.is_integer:
            value = f"{words}.x"
        elif field.is_normal:
            lines.append(f"real3 given_{field.name} = {value};")
            mesh = " + mesh_normal" if field.role == "normal" else ""
            value = f"normalize(given_{field.name}{mesh})"
        lines.append(f"f.{member(field)} = {value};")
    return _block("Fields load_fields(uint first_word, real3 mesh_normal)", [*lines, "return f;"])


def _packing(layout: Layout, engine_calls: Mapping[str, list[str]]) -> list[str]:
    pack = engine_calls.get("pack") or pack_statements(layout, layout.geometry_fields)
    repack = engine_calls.get("repack") or pack_statements(layout, layout.lighting_fields)
    unpack = engine_calls.get("unpack") or unpack_statements(layout, layout.fields)
    take_shadow = [
        f"f.{member(field)} = {constructor(field_type(layout, field))}(shadow);"
        for field in layout.fields
        if field.written == "ambient"
    ]
    return [
        _block("GBuffer pack_gbuffer(Fields f)", ["GBuffer g;", *pack, "return g;"]),
        _block(
            "GBuffer pack_after_ambient(Fields f, real shadow)",
            ["GBuffer g;", *take_shadow, *repack, "return g;"],
        ),
        _block("Fields unpack_gbuffer(GBuffer g)", ["Fields f;", *unpack, "return f;"]),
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


def _material_of(layout: Layout) -> str:
    lines = ["Material m;"]
    for role, default in _WITHOUT_A_FIELD.items():
        target = "m.class_id" if role == "class" else f"m.{role}"
        lines.append(f"{target} = {default};")
        for field in layout.fields:
            assign = f"{target} = {_ROLE_CONSTRUCTOR.get(role, 'REAL')}(f.{member(field)});"
            overrides = sorted(field.class_roles.items()) if role in CLASS_ROLES else []
            if field.role == role:
                test = " && ".join(f"m.class_id != {c}u" for c, its in overrides if its != role)
                lines.append(f"if ({test}) {assign}" if test else assign)
            elif test := " || ".join(f"m.class_id == {c}u" for c, its in overrides if its == role):
                lines.append(f"if ({test}) {assign}")
    return _block("Material material_of(Fields f)", [*lines, "return m;"])


def _field_value(layout: Layout) -> str:
    lines = []
    for index, field in enumerate(layout.fields):
        value = f"f.{member(field)}"
        if field.is_integer:
            parts = [f"{value} & 0xffffu", f"{value} >> 16"]
        else:
            count = 3 if field.is_normal else len(field.components)
            parts = [f"{value}.{axis}" for axis in "xyzw"[:count]]
        padded = ", ".join([*parts, "0.0", "0.0", "0.0"][:4])
        lines.append(f"if (index == {index}u) return vec4({padded});")
    return _block("vec4 field_value(Fields f, uint index)", [*lines, "return vec4(0.0);"])


def layout_glsl(layout: Layout, engine: EngineCode | None) -> str:
    return "\n".join(
        [
            f"const uint FIELD_COUNT = {len(layout.fields)}u;\n",
            _structs(layout),
            HELPERS,
            _load_fields(layout),
            engine.definitions if engine else "",
            *_packing(layout, engine.calls if engine else {}),
            _mix_decal_fields(layout),
            _material_of(layout),
            _field_value(layout),
        ]
    )
