"""Recording kernels, packing them, and running from the pack with no NVRTC."""

import re
import shutil

import pytest
from processes import BUILD, finish, flipped, hiding, lua, start

WORK = """
    x = cv.empty({64, 64}, "float32")
    cv.eval(x * x + 1) cv.eval(x:sum(2)) cv.eval(x:correlate(x[{{1, 3}, {1, 3}}]:clone()))"""
LAUNCHES = ["map", "reduce", "map", "stencil_tiles"]


def pack(*words, check=True, **settings):
    """`cudavec pack`, on a machine with no GPU."""
    settings = {"CUDAVEC_DEVICE": "", **hiding("cudart"), **settings}
    return finish(start(BUILD / "bin/cudavec", "pack", *words, **settings), check)


def kernel_count(outcome):
    return int(re.search(r"holds (\d+) kernels", outcome.printed)[1])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    lua(WORK, CUDAVEC_RECORD=folder / "record", CUDAVEC_DEVICE="cpu", **hiding("nvrtc"))
    pack(folder / "cudavec.pack", "sm_90,sm_80", folder / "record")
    return folder


class Application:
    """A folder with the library and a pack."""

    def __init__(self, folder, pack_file):
        self.library = shutil.copy(BUILD / "lib/libcudavec.so.0", folder)
        self.pack, self.cache = folder / "cudavec.pack", folder / "cache"
        self.pack.write_bytes(pack_file.read_bytes())

    def run(self, code, check=True, hide="nvrtc", **settings):
        settings |= hiding(hide) | {"CUDAVEC_CACHE_DIR": self.cache}
        settings["LD_PRELOAD"] += f" {self.library}"
        return lua(code, check, **settings)

    def info(self):
        return finish(start(BUILD / "bin/cudavec", "--library", self.library, "info")).printed


@pytest.fixture
def application(made, tmp_path):
    return Application(tmp_path, made / "cudavec.pack")


@pytest.mark.parametrize("capability", ["80", "86", "90", "120"])
def test_the_recorded_work_needs_no_compiler(application, capability):
    outcome = application.run(WORK, STAND_IN_CAPABILITY=capability)
    assert sorted(outcome.launches) == sorted(LAUNCHES)
    assert re.search(rf"kernel pack +{application.pack}\n", application.info())


def test_a_gpu_that_is_older_than_the_pack_is_an_error(application):
    outcome = application.run(WORK, check=False, STAND_IN_CAPABILITY="75")
    assert outcome.status == 1 and "must be compiled for sm_75" in outcome.log


@pytest.mark.parametrize("finder", ["cudaLibraryLoadData", "cudaFuncGetAttributes"])
@pytest.mark.parametrize(("hide", "compiles"), [("nvrtc", set()), ("nothing", {"sm_87"})])
def test_code_that_the_driver_refuses_gives_way_to_nvrtc_or_ptx(
    application, finder, hide, compiles
):
    outcome = application.run(WORK, hide=hide, STAND_IN_CAPABILITY="87", STAND_IN_EXACT_CODE=finder)
    assert sorted(outcome.launches) == sorted(LAUNCHES) and set(outcome.compiles) == compiles


OTHER_LAYOUTS = """
    x = cv.empty({70, 68}, "float32")[{{}, {2, -1}}]
    y = cv.empty({3, 4, 5, 40, 41}, "float32")[{{1, 2}, {1, 2}, {1, 2}}]:transpose(4, 5)
    z = cv.empty({99, 99}, "float32")
    cv.eval(x * x + 1, y * y + 1) cv.eval(x:sum(2), z:correlate(z[{{1, 4}, {1, 2}}]:clone()))"""


def test_general_forms_serve_other_layouts_and_masks(application):
    assert sorted(application.run(OTHER_LAYOUTS).launches) == sorted([*LAUNCHES, "map"])


def test_nvrtc_compiles_only_what_the_pack_lacks(application):
    assert application.run(WORK, hide="nothing").compiles == []
    assert application.run(f"{WORK} cv.eval(x:sin())", hide="nothing").compiles == ["sm_90"]


def test_a_missing_kernel_is_an_error_that_changes_nothing(application):
    outcome = application.run(f"{WORK} print(pcall(cv.eval, x:sin())) {WORK}")
    for part in "false", "libnvrtc.so.13 was not found", f"it is not in {application.pack}":
        assert part in outcome.printed
    assert len(outcome.launches) == 2 * len(LAUNCHES)


def test_a_kernel_that_is_missing_again_gets_the_same_answer(application):
    once = application.run(OTHER_LAYOUTS).launches
    assert application.run(f"do {OTHER_LAYOUTS} end " * 2).launches == 2 * once
    code = f"{WORK} for _ = 1, 2 do print(pcall(cv.eval, x:sin())) end"
    first, second = application.run(code).printed.splitlines()
    assert first == second and f"it is not in {application.pack}" in second


REFUSED = {
    "empty": (lambda data: b"", "is neither a kernel pack nor a record"),
    "foreign": (lambda data: flipped(data, 0), "is neither a kernel pack nor a record"),
    "version": (lambda data: flipped(data, 16), "is from another version"),
    "length": (lambda data: flipped(data, 30), "is damaged"),
    "cut short": (lambda data: data[:-1], "is damaged"),
    "longer": (lambda data: data + b"\0", "is damaged"),
    "image": (lambda data: flipped(data, len(data) - 100), "is damaged"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_an_unsound_pack_is_never_loaded(application, kind):
    change, reason = REFUSED[kind]
    application.pack.write_bytes(change(application.pack.read_bytes()))
    outcome = application.run(WORK, check=False)
    assert outcome.launches == []
    assert f"no pack has it: {application.pack} {reason}" in outcome.log
    assert reason in application.info()


def test_nvrtc_stands_in_for_a_damaged_pack(application):
    application.pack.write_bytes(application.pack.read_bytes()[:-1])
    assert application.run("cv.eval(cv.empty(9) + 1)", hide="nothing").compiles == ["sm_90"]


def test_a_gpu_records_what_the_cpu_does(made, tmp_path):
    lua(WORK, CUDAVEC_RECORD=tmp_path / "record")
    assert (tmp_path / "record").read_bytes() == (made / "record").read_bytes()


def test_recording_changes_no_result(tmp_path):
    code = """
        cv.manual_seed(1) x = cv.rand({300, 200})
        print(x:t():cumsum(1):sum(), x:flatten():sort()[5], x:median(), x[x:gt(0.5)]:sum(),
              x:histogram(4), x[1]:sorted():searchsorted(x[2]):sum(),
              x:reshape(-1, 2, 2):eigvalsh():sum())"""
    plain = lua(code, CUDAVEC_DEVICE="cpu")
    recorded = lua(code, CUDAVEC_DEVICE="cpu", CUDAVEC_RECORD=tmp_path / "record")
    assert recorded.printed == plain.printed and recorded.compiles == []
    for file in "scan_rows", "sort_passes", "select", "compact", "tally", "search", "small_eigen":
        assert f'"{file}.cu"'.encode() in (tmp_path / "record").read_bytes()


def test_sources_are_joined_without_repeats(made, tmp_path):
    alone = kernel_count(pack(tmp_path / "a", "sm_90", made / "cudavec.pack"))
    shutil.copy(made / "record", tmp_path)
    lua(f"{WORK} cv.eval(x:sin())", CUDAVEC_RECORD=tmp_path / "record")
    both = pack(tmp_path / "a", "sm_90", tmp_path / "record", tmp_path / "a")
    assert kernel_count(both) == alone + 2


def test_a_users_kernels_are_packed(tmp_path):
    code = """
        cv.raw_kernel('extern "C" __global__ void own() {}', "own") {grid = 1, block = 1}
        cv.elementwise_kernel({"a"}, "a * a")(cv.empty(9))"""
    lua(code, CUDAVEC_RECORD=tmp_path / "record")
    pack(tmp_path / "made", "sm_90", tmp_path / "record")
    assert Application(tmp_path, tmp_path / "made").run(code).launches[-2:] == ["own", "map"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("{new} 90 {record}", '"90" is not a list of architectures'),
        ("{new} sm_90, {record}", "is not a list of architectures"),
        ("{new} sm_91 {record}", "cannot compile for compute capability 9.1"),
        ("{new} sm_90 {new}", "cannot read"),
        ("{new} sm_90 {notes}", "is neither a kernel pack nor a record"),
        ("{notes} sm_90 {record}", "exists, and is not a kernel pack"),
        ("{new}/pack sm_90 {record}", "cannot write"),
        ("{new} sm_90", "pack FILE ARCHITECTURES SOURCE"),
    ],
)
def test_bad_input_is_an_error_and_writes_nothing(made, tmp_path, words, reason):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    words = words.format(new=tmp_path / "new", record=made / "record", notes=notes)
    outcome = pack(*words.split(), check=False)
    assert outcome.status in (1, 2) and reason in outcome.log
    assert list(tmp_path.iterdir()) == [notes] and notes.read_text() == "mine"


def test_a_record_is_never_added_to_another_file(tmp_path):
    (tmp_path / "notes").write_text("mine")
    outcome = lua(WORK, check=False, CUDAVEC_RECORD=tmp_path / "notes")
    assert "which is not a record" in outcome.log and (tmp_path / "notes").read_text() == "mine"
