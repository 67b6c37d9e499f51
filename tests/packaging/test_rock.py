"""A clone from a git URL builds with LuaRocks for CUDAVEC_LUA, and the rock works without it."""

import os
import shutil
from pathlib import Path

from installed import check_demo, check_licence, committed_copy, lua_version, needs, run


@needs("git", "luarocks")
def test_luarocks_make(tmp_path):
    clone, tree = tmp_path / "clone", tmp_path / "tree"
    run("git", "clone", "--quiet", committed_copy(tmp_path / "source").as_uri(), clone)
    lua = Path(os.environ["CUDAVEC_LUA"])
    # Lua 5.5 needs a newer LuaRocks than Debian's, and has one beside it.
    luarocks = [shutil.which("luarocks", path=lua.parent) or "luarocks", f"--tree={tree}"]
    luarocks += [f"--lua-version={lua_version()}", f"--lua-dir={lua.parents[1]}"]
    headers = {"luajit": ["LUA_INCDIR=/usr/include/luajit-2.1"]}.get(lua.name, [])
    # Unoptimised, since what is tested is where the files go.
    run(
        *luarocks,
        "make",
        "packaging/cudavec-scm-1.rockspec",
        *headers,
        folder=clone,
        CMAKE_ARGS="-DCMAKE_BUILD_TYPE=None -DCUDAVEC_AVX=OFF",
    )
    examples = (clone / "examples").rename(tmp_path / "examples")
    shutil.rmtree(clone)
    check_demo(tree, examples, tmp_path)
    (licence,) = tree.rglob("kissfft.txt")
    check_licence(licence.read_text())
    (licence,) = tree.rglob("LICENSE")
    assert "MIT License" in licence.read_text()
    assert run(tree / "bin/cudavec", "call", "cv_dtype_size", "CV_FLOAT32").strip() == "4"
    run(*luarocks, "remove", "cudavec")
    assert not list(tree.rglob("*.so*"))
