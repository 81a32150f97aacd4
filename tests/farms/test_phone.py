"""The real runner, with a stand-in for Android's properties."""

import subprocess

from machine import RUNNER, environment, results_in

FINGERPRINT = "acme/nine/nine:15/" + "A" * 100 + ":user/release-keys"
BIONIC = f"""
#include <map>
#include <string>
static const std::map<std::string, std::string> all{{
    {{"ro.product.brand", "acme"}}, {{"ro.product.model", "Phone 9"}},
    {{"ro.soc.manufacturer", "QTI"}}, {{"ro.soc.model", "SM8650"}},
    {{"ro.build.fingerprint", "{FINGERPRINT}"}}, {{"ro.serialno", "private"}}}};
extern "C" const void* __system_property_find(const char* name) {{
  return all.count(name) ? all.at(name).c_str() : nullptr;
}}
extern "C" void __system_property_read_callback(
    const char* value, void (*receive)(void*, const char*, const char*, unsigned), void* cookie) {{
  receive(cookie, "", value, 0);
}}
"""


def test_a_result_names_the_phone_and_its_kernel(tmp_path):
    library = tmp_path / "properties.so"
    compiler = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", library]
    subprocess.run(compiler, input=BIONIC, text=True, check=True)
    command = [RUNNER, "run", "--out", tmp_path, "--filter", "Decal.blending/subpass_rgba8"]
    subprocess.run(command, env=environment() | {"LD_PRELOAD": str(library)}, check=True)
    assert results_in(tmp_path)["host"] == {
        "brand": "acme",
        "model": "Phone 9",
        "soc": "QTI SM8650",
        "build": FINGERPRINT,
        "kernel": subprocess.check_output(["uname", "-srm"], text=True).strip(),
    }
