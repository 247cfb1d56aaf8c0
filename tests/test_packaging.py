"""The library works when it is installed from a wheel or a git URL, away from this checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]

USE = """
import sys
import omdp_lib as om

assert om.__file__.startswith(sys.argv[1]), om.__file__
result = om.run(om.Hedge(), om.Experts([[1.0, 0.0]]))
assert result.final_regret[0] == 0.5
result.chart().plot().savefig("regret.png")
for name in om.data.__all__:
    if name.islower():
        getattr(om.data, name)()
"""


COLAB = {"pandas": "2.2.3", "gymnasium": "1.3.0", "ipywidgets": "7.7.1"}


def versions(lines, operator):
    """Return the one version that each requirement names, which it must do with `operator`."""
    found = {}
    for requirement in map(Requirement, lines):
        (clause,) = requirement.specifier
        assert clause.operator == operator, requirement
        found[requirement.name] = Version(clause.version)
    return found


def test_the_lowest_versions_tested_are_the_declared_bounds_and_suit_colab():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # The library never imports Dask, so any version that joblib takes will do.
    extras = [lines for name, lines in project["optional-dependencies"].items() if name != "dask"]
    bounds = versions(sum(extras, project["dependencies"]), ">=")
    text = (ROOT / "requirements-lowest.txt").read_text(encoding="utf-8")
    assert versions(text.partition("\n\n")[0].splitlines()[1:], "==") == bounds
    assert all(bounds[name] <= Version(version) for name, version in COLAB.items())


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package_files(folder):
    files = (path for path in (folder / "omdp_lib").rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new repository with what a commit of the whole working tree would hold."""
    copy = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *step, cwd=copy)
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_library_is_whole_and_runs(origin, repository, tmp_path):
    requirement = f"git+{repository.as_uri()}"
    if origin == "wheel":
        # This builds the source distribution first, and the wheel from it.
        call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    target = tmp_path / "installed"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, requirement)

    assert package_files(target) == package_files(repository)
    installed = {path.name for path in target.iterdir() if "dist-info" not in path.name}
    assert installed == {"omdp_lib", "bin"}
    assert [path.name for path in (target / "bin").iterdir()] == ["omdp"]
    # With -S the dependencies are found, but the editable install of this checkout is not.
    path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    call(
        sys.executable, "-S", "-c", USE, target, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    )
    assert (tmp_path / "regret.png").stat().st_size > 0
