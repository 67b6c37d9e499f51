"""cmake --install, the tarball and the .deb each give a tree that works wherever it is put."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from installed import BUILD, SOURCE, check_demo, check_licence, needs, run
from links import broken_links

CMAKE = Path(os.environ["CMAKE"])
EXAMPLES = "share/doc/cudavec/examples"
LICENCE = "share/doc/cudavec/licences/kissfft.txt"


def pack(generator, pattern, folder):
    run(CMAKE.with_name("cpack"), "-G", generator, "-B", folder, folder=BUILD)
    (archive,) = folder.glob(pattern)
    return archive


def listing(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    archive = pack("TGZ", "*.tar.gz", folder)
    run("tar", "-xf", archive, folder=folder)
    return (folder / archive.name.removesuffix(".tar.gz")).rename(folder / "déplacé ici")


def test_an_installation_is_what_the_tarball_holds(prefix, tmp_path):
    run(CMAKE, "--install", BUILD, "--prefix", tmp_path)
    assert listing(tmp_path) == listing(prefix)


def test_the_layout(prefix):
    assert sorted(os.listdir(prefix)) == ["bin", "include", "lib", "share"]
    assert os.listdir(prefix / "bin") == ["cudavec"]
    for_plugins = [Path("cudavec_plugin.h"), Path("cudavec/imports.inc")]
    assert listing(prefix / "include") == sorted(listing(SOURCE / "export") + for_plugins)
    assert "[libcudavec.so.0]" in run("readelf", "--dynamic", prefix / "lib/libcudavec.so")
    check_licence((prefix / LICENCE).read_text())


def test_the_manual_has_no_broken_link(prefix):
    pages = list((prefix / "share/doc/cudavec").rglob("*.md"))
    assert len(pages) > 20
    assert broken_links([*pages, *SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]) == []


def test_the_command_finds_the_library(prefix):
    assert str(prefix) in run(prefix / "bin/cudavec", "info")


def test_the_demo_runs_from_the_tarball(prefix, tmp_path):
    check_demo(prefix, prefix / EXAMPLES, tmp_path)


@needs("pkg-config")
def test_pkg_config_builds_a_program(prefix, tmp_path):
    # pkg-config escapes each byte of a letter, which a shell would join again.
    (tmp_path / "with space").symlink_to(prefix)
    folder = f"{tmp_path}/with space/lib/pkgconfig"
    options = shlex.split(
        run("pkg-config", "--cflags", "--libs", "cudavec", PKG_CONFIG_PATH=folder)
    )
    run(os.environ["CC"], prefix / EXAMPLES / "c/flat.c", *options, "-o", tmp_path / "flat")
    search = f"{prefix}/lib:{os.environ.get('LD_LIBRARY_PATH', '/lib')}"
    assert run(tmp_path / "flat", LD_LIBRARY_PATH=search) == "5 13 17 25\n"


def test_find_package_builds_a_program(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(user C)
        find_package(cudavec 0.1 REQUIRED)
        add_executable(flat "{prefix}/{EXAMPLES}/c/flat.c")
        target_link_libraries(flat cudavec::cudavec)
    """)
    run(CMAKE, "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", tmp_path / "build")
    assert run(tmp_path / "build/flat") == "5 13 17 25\n"


@needs("dpkg", "dpkg-shlibdeps", "file")
def test_the_deb_installs_and_is_removed(tmp_path):
    package, root = pack("DEB", "*.deb", tmp_path), tmp_path / "root"
    assert "libffi" in run("dpkg-deb", "--field", package, "Depends")
    (root / "var/lib/dpkg").mkdir(parents=True)
    forced = "--force-not-root,depends,bad-path,script-chrootless"
    # The package's scripts call ldconfig, which must leave this machine's cache alone.
    (tmp_path / "ldconfig").symlink_to(shutil.which("true"))
    path = f"PATH={tmp_path}:{os.environ['PATH']}"
    dpkg = ["env", path, "dpkg", f"--root={root}", f"--log={tmp_path}/log", forced]
    # Minimal systems tell dpkg to leave out share/doc, where the examples are.
    run(*dpkg, "--path-include=*", "--install", package)
    check_demo(root / "usr", root / "usr" / EXAMPLES, tmp_path)
    check_licence((root / "usr" / LICENCE).read_text())
    run(*dpkg, "--purge", "cudavec")
    assert not list(root.rglob("*cudavec*"))
