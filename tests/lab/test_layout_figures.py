"""The figures of `layout check`, against values that were computed apart from this project."""

import pytest
from lab.lab_tools import LAYOUTS, lab
from tileproof_lab.layout import accuracy
from tileproof_lab.layout.load import load_layout


def normal_of(name):
    layout = load_layout(LAYOUTS / f"{name}.toml")
    return layout, layout.field_with_role("normal")


@pytest.mark.parametrize(
    ("name", "mean", "worst"),
    [
        ("compact", 0.3355, 0.949),
        ("variants/normal10", 0.0836, 0.237),
        ("variants/normal12", 0.0209, 0.059),
        ("variants/normal16", 0.0013, 0.0037),
        ("variants/normal_snorm", 0.0013, 0.0037),
        ("variants/normal_fp16", 0.0295, 0.118),
        ("variants/normal_xy", 0.4675, 5.87),
    ],
)
def test_normal_errors(name, mean, worst):
    # The expected values are over 4 million directions, which come nearer the true worst.
    errors = accuracy.normal_error_degrees(*normal_of(name))
    assert errors == (pytest.approx(mean, rel=0.01), pytest.approx(worst, rel=0.03))


@pytest.mark.parametrize(
    ("name", "levels"),
    [("compact", (92, 26)), ("variants/normal10", (25, 6.6)), ("variants/normal12", (6.1, 1.7))],
)
def test_highlight_errors(name, levels):
    errors = [accuracy.highlight_error_levels(*normal_of(name), r) for r in (0.1, 0.2)]
    assert errors == pytest.approx(levels, rel=0.15)


def test_the_banding_roughness_is_where_the_error_crosses_the_limit():
    normal = normal_of("variants/normal12")
    roughness = accuracy.banding_roughness(*normal)
    errors = [accuracy.highlight_error_levels(*normal, roughness * k) for k in (1.1, 0.9)]
    assert errors[0] < accuracy.SMOOTH_LEVELS < errors[1]


@pytest.mark.parametrize(
    ("name", "field", "error"),
    [
        ("compact", 2, 1 / 62),
        ("compact", 0, 1 / 510),
        ("urp", 0, 1 - ((254.5 / 255 + 0.055) / 1.055) ** 2.4),
    ],
)
def test_unorm_errors(name, field, error):
    layout = load_layout(LAYOUTS / f"{name}.toml")
    assert accuracy.worst_error(layout, layout.fields[field]) == pytest.approx(error, rel=0.01)


def test_check_draws_the_map_and_counts_the_bits():
    result = lab("layout", "check", LAYOUTS / "compact.toml")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    for expected in [
        "gbuffer0.a ###..... class",
        "...##### shadow from ambient",
        "gbuffer1 R8G8B8A8_UNORM 32 32 discarded",
        "1 128 fits, 0 spare fits, 128 spare",
        "4 512 384 over 256 over",
        "class integer 3 exact class",
    ]:
        assert expected in lines
    assert "normal bands below roughness 0." in result.stdout


def test_check_shows_unused_bits_and_split_components():
    shown = lab("layout", "check", LAYOUTS / "variants/normal12.toml").stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert "gbuffer1.g ####.... normal.y[0..3]" in lines
    assert "gbuffer1.a ........ unused" in lines
    assert "gbuffer1 R8G8B8A8_UNORM 32 24 discarded" in lines
