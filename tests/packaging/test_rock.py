"""A clone from a git URL builds with LuaRocks, and the rock works without it."""

import shutil

from installed import SOURCE, check_demo, check_licence, needs, run


@needs("git", "luarocks")
def test_luarocks_make(tmp_path):
    clone, tree = tmp_path / "clone", tmp_path / "tree"
    run("git", "clone", "--quiet", "--depth=1", SOURCE.as_uri(), clone)
    luarocks = ["luarocks", "--lua-version=5.4", f"--tree={tree}"]
    # Unoptimised, since what is tested is where the files go.
    run(
        *luarocks,
        "make",
        "packaging/cudavec-scm-1.rockspec",
        folder=clone,
        CMAKE_ARGS="-DCMAKE_BUILD_TYPE=None -DCUDAVEC_AVX=OFF",
    )
    examples = (clone / "examples").rename(tmp_path / "examples")
    shutil.rmtree(clone)
    check_demo(tree, examples, tmp_path)
    (licence,) = tree.rglob("kissfft.txt")
    check_licence(licence.read_text())
    run(*luarocks, "remove", "cudavec")
    assert not list(tree.rglob("*.so*"))
