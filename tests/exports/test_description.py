"""cv_describe(), and what the scripts in cmake/ make of a header that they have never seen."""

import ctypes
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE, BUILD = Path(os.environ["CUDAVEC_SOURCE_DIR"]), Path(os.environ["CUDAVEC_BUILD_DIR"])
library = ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"])
for function in (library.cv_describe, library.cv_declarations, library.cv_version):
    function.restype = ctypes.c_char_p
TEXT = library.cv_describe().decode()
DESCRIPTION = json.loads(TEXT)

SAMPLE = r"""/* Samples; of [all] "kinds". */
#ifndef SAMPLE_H
#define SAMPLE_H
#define LONG_MACRO(x) \
    call(x);

/* How to blend. */
typedef enum cv_blend {
    CV_BLEND_OVER, CV_BLEND_SOFT_LIGHT = 4, /* a; {b} */ CV_BLEND_ADD
} cv_blend;
typedef struct cv_thing cv_thing;
typedef struct cv_table {
    int32_t version; /* first */
    cv_status (*run)(cv_thing *thing, int64_t count);
} cv_table;

/* A plain comment, with 2 * 3 and a \ in [0, 1). */
cv_status cv_plain(cv_array **result, const cv_array *x, double scale, int64_t axis, bool keepdim);

cv_status cv_bare(cv_array **first, cv_array **second, const cv_array *x);

/* ---- Layers. They wait. @waits ---- */

/* With notes. */
cv_status cv_noted(cv_array **result, const cv_array *a, const cv_array *b /* = NULL */,
                   const int64_t *size /* = {1, 2} */, int64_t size_count, int64_t end /* axis of
                   b = 0 */, cv_blend blend /* = CV_BLEND_SOFT_LIGHT */,
                   cv_dtype dtype /* required */,
                   double lambda /* = 1e-5 */, int32_t origin); /* @in_place */
cv_status cv_write(cv_array *x, const cv_array *value); /* Writes x. @operation */
cv_status cv_keep(cv_array *x);

/* ---- Beyond a generated binding ---- */

cv_status cv_with_thing(cv_array **result, const cv_thing *thing);
cv_status cv_counted(cv_array **outputs, int64_t output_count, const cv_array *x);
cv_status cv_with_callback(cv_array **result, cv_deleter deleter, void *context);
cv_status cv_new_thing(cv_thing **thing);
cv_status cv_with_floats(cv_array **result, const float *values, int64_t count);
cv_status cv_uncounted(cv_array **results, const cv_array *x);
cv_status cv_late_result(const cv_array *x, cv_array **result);
void Other_add(const float *x, size_t shape[5]);
#endif
"""


def script(name, **settings):
    options = [f"-D{key}={value}" for key, value in settings.items()]
    command = ["cmake", *options, "-P", SOURCE / "cmake" / name]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def describe(folder, header):
    (folder / "cudavec").mkdir()
    for name in ("runtime.h", "array.h"):
        shutil.copy(SOURCE / "export/cudavec" / name, folder / "cudavec")
    (folder / "cudavec/sample.h").write_text(header)
    return script("interface.cmake", EXPORT=folder, VERSION="1.2.3", OUTPUT=folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("sample")
    done = describe(place, SAMPLE)
    assert done.returncode == 0, done.stderr
    done = script(
        "bindings.cmake",
        DESCRIPTION=place / "description.json",
        LUA_BY_HAND=SOURCE / "lua/by_hand.txt",
        PYTHON_BY_HAND=SOURCE / "python/cudavec/_by_hand.py",
        OUTPUT=place,
    )
    assert done.returncode == 0, done.stderr
    return place


@pytest.fixture(scope="module")
def sample(folder):
    description = json.loads((folder / "description.json").read_text())
    return {it["name"]: it for it in description["functions"] + description["types"]}


def fields(entry, *names):
    return [tuple(it.get(name, "-") for name in names) for it in entry["parameters"]]


def test_the_library_gives_what_the_build_wrote():
    assert (BUILD / "src/generated/description.json").read_text() == TEXT
    assert DESCRIPTION["format"] == 1
    assert DESCRIPTION["version"] == library.cv_version().decode()


def test_each_entry_has_a_line_that_starts_with_its_name():
    lines = [line.rstrip(",") for line in TEXT.splitlines() if line.startswith('{"name":"')]
    parts = ("headers", "constants", "types", "functions")
    assert list(map(json.loads, lines)) == [it for part in parts for it in DESCRIPTION[part]]


def test_every_prototype_is_described():
    def spelt(it):
        parameters = [
            re.sub(r"(\[.*)?$", rf" {p['name']}\1", p["type"], count=1) for p in it["parameters"]
        ]
        return f"{it['returns']} {it['name']}({', '.join(parameters) or 'void'});".replace(
            "* ", "*"
        )

    declared = re.findall(r"(?m)^(?!typedef).*\);$", library.cv_declarations().decode())
    functions = [it for it in DESCRIPTION["functions"] if it["name"] != "GetDeviceProp"]
    assert list(map(spelt, functions)) == declared
    assert all(it["summary"] and "@" not in it["summary"] for it in functions)


def test_the_page_on_the_format_names_every_field_role_and_kind():
    page = set(re.findall(r"`(\w+)`", (SOURCE / "docs/description.md").read_text()))
    words = set(re.findall(r'"(\w+)":', TEXT)) | set(re.findall(r'"(?:role|kind)":"(\w+)"', TEXT))
    assert words - page == set()


def test_a_plain_declaration_needs_no_annotation(sample):
    plain = sample["cv_plain"]
    assert plain["summary"] == r"A plain comment, with 2 * 3 and a \ in [0, 1)."
    assert (plain["kind"], plain["header"], plain["waits"]) == ("operation", "sample", False)
    assert fields(plain, "name", "role", "of", "default") == [
        ("result", "result", "-", "-"),
        ("x", "operand", "-", "-"),
        ("scale", "value", "-", "-"),
        ("axis", "axis", "x", "-"),
        ("keepdim", "value", "-", False),
    ]
    assert sample["cv_bare"]["summary"] == 'Samples; of [all] "kinds".'


def test_notes_and_tags(sample):
    noted = sample["cv_noted"]
    assert (noted["section"], noted["summary"]) == ("Layers. They wait.", "With notes.")
    assert (noted["waits"], noted["in_place"], noted["view"]) == (True, True, False)
    assert fields(noted, "role", "length", "of", "default")[2:] == [
        ("operand", "-", "-", None),
        ("list", "size_count", "-", [1, 2]),
        ("length", "-", "-", "-"),
        ("axis", "-", "b", 0),
        ("value", "-", "-", "soft_light"),
        ("value", "-", "-", "-"),
        ("value", "-", "-", 1e-5),
        ("origin", "-", "-", "-"),
    ]
    assert (sample["cv_write"]["kind"], sample["cv_write"]["summary"]) == ("operation", "Writes x.")
    assert (sample["cv_keep"]["kind"], sample["cv_keep"]["summary"]) == ("utility", "With notes.")


def test_types(sample):
    words = {it["word"]: it["value"] for it in sample["cv_blend"]["constants"]}
    assert words == {"over": 0, "soft_light": 4, "add": 5}
    assert sample["cv_thing"]["kind"] == sample["cv_array"]["kind"] == "opaque"
    assert sample["cv_table"]["fields"] == [
        {"name": "version", "type": "int32_t"},
        {"name": "run", "type": "cv_status (*)(cv_thing *thing, int64_t count)"},
    ]
    assert sample["cv_device"]["type"] == "int32_t"
    assert sample["cv_deleter"]["parameters"] == [{"name": "context", "type": "void *"}]


def test_what_no_binding_can_express_is_described_but_not_bound(sample, folder):
    beyond = [it for it in sample.values() if it.get("section") == "Beyond a generated binding"]
    assert [it["kind"] for it in beyond] == ["raw"] * 7 + ["drop_in"]
    assert fields(sample["cv_with_thing"], "role") == [("result",), ("value",)]
    lua = (folder / "share/lua/5.4/cudavec/annotations.lua").read_text()
    stubs = (folder / "python/_described_main.pyi").read_text()
    assert re.findall(r"@field (\w+)", lua) == ["plain", "bare", "noted", "noted_", "write_"]
    assert re.findall(r"def (\w+)", stubs) == ["plain", "bare", "noted", "write"]


def test_a_new_operation_reaches_the_reference(folder):
    reference = (folder / "share/doc/cudavec/reference.md").read_text()
    assert "cv_status cv_new_thing(cv_thing **thing);" in reference
    assert (
        '| `cv_noted` | `cv.noted(a, dtype, [b, size={1,2}, end=1, blend="soft_light", '
        "lambda=1e-5])`, `noted_` | `cv.noted(a, dtype, b=None, size=(1,2), end=0, "
        'blend="soft_light", lambda_=1e-5)` | may wait |'
    ) in reference


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("/* Oops. @wait */ void cv_f(void);", "@wait is no tag"),
        ("cv_status cv_f(cv_array **result, double p /* two */);", "'two' is no note"),
        ("cv_status cv_f(cv_array **result, double p /* = TWO */);", "cannot be a default"),
        ("cv_status cv_f(cv_array **result, int64_t axis /* of y */);", "no parameter"),
        ("cv_status cv_f(void *data); /* @operation */", "no generated binding"),
        ("cv_status cv_f(int64_t);", "a type and a name"),
    ],
)
def test_a_mistake_stops_the_build(tmp_path, declaration, complaint):
    done = describe(tmp_path, f"/* Sample. */\n{declaration}\n")
    assert done.returncode != 0
    assert complaint in " ".join(done.stderr.split())
