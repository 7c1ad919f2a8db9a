"""A wheel and a git URL each install outside the checkout, and run without nbdev."""

import shutil
import tarfile
import zipfile

import pytest
from installing import UV, install, run
from notebook import ROOT

pytestmark = pytest.mark.skipif(UV is None, reason="needs uv: use scripts/test")

USE = """
import importlib, importlib.util, pkgutil, sys
import dynnet as dn

assert dn.__file__.startswith(sys.prefix), dn.__file__
assert importlib.util.find_spec("nbdev") is None
for module in pkgutil.walk_packages(dn.__path__, "dynnet."):
    importlib.import_module(module.name)
assert dn.verify("Vector math")["passed"].all()
assert len(dn.datasets.recorded(sys.argv[1]))
"""
RECORDED = sorted(path.name for path in ROOT.glob("dynnet/recorded/*.csv"))


def install_and_use(requirement, folder):
    python = install(folder, requirement)
    run(python, "-c", USE, RECORDED[0].removesuffix(".csv"), cwd=folder)
    assert "communities" in run(python.with_name("dynnet"), "--help", cwd=folder)


def test_wheel_built_from_the_sdist(tmp_path):
    run(UV, "build", "--out-dir", tmp_path, cwd=ROOT)
    (wheel,), (sdist,) = tmp_path.glob("*.whl"), tmp_path.glob("*.tar.gz")
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = set(archive.namelist())
    with tarfile.open(sdist) as archive:
        in_sdist = {m.name.partition("/")[2] for m in archive if m.isfile()}
    needed = {"dynnet/py.typed", *(f"dynnet/recorded/{name}" for name in RECORDED)}
    needed |= {f"dynnet/report/assets/{name}" for name in ("parts.html", "page.js")}
    assert needed <= in_wheel & in_sdist
    assert "dynnet/_modidx.py" not in in_wheel
    install_and_use(wheel, tmp_path)


def test_git_url(tmp_path):
    # A repository of its own holds the working tree, committed or not.
    repository = tmp_path / "repository"
    skipped = shutil.ignore_patterns(".*", "_build", "__pycache__")
    shutil.copytree(ROOT, repository, symlinks=True, ignore=skipped)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", *identity, "commit", "--no-gpg-sign", "-m", "Copy", cwd=repository)
    install_and_use(f"dynnet @ git+{repository.as_uri()}", tmp_path)
