"""The fleet's page in Chromium."""

import pytest
from reports.folders import report, results, write


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, content in {
        "a": results(name="GPU 9", failing=lambda traits: "msaa" in traits),
        "b": results(name="GPU 10", failing=lambda traits: True),
        "c": results(name="GPU 2", driver_version=2 << 22),
        "d": results(name="GPU 2", driver_version=1 << 22, failing=lambda traits: True),
    }.items():
        content["run"]["started"] = f"202{5 if name == 'd' else 6}-01-01T00:00:00Z"
        write(folder / "farm" / name, content)
    report("fleet", folder / "farm", "--out", folder)
    return folder


def test_the_fleet_sorts_searches_and_opens_a_history(page, site):
    page.open(site / "index.html")
    names = "#fleet tbody th a"
    page.find("thead th:nth-child(1) button").click()
    assert page.texts(names) == ["GPU 2", "GPU 9", "GPU 10"]
    page.find("thead th:nth-child(2) button").click()
    assert page.texts(names) == ["GPU 10", "GPU 9", "GPU 2"]
    page.set("#search", "msaa")
    assert page.texts(names) == ["GPU 9"]
    assert page.texts("#fleet td.avoid") == ["✕"]
    page.set("#search", "")
    page.find("tbody button").click()
    assert page.texts(".earlier a") == ["llvmpipe 1.0.0"]
    page.find(".earlier a").click()
    assert "not safe" in page.find("#safe").text
