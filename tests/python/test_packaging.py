import os
import shutil
import subprocess
import sys

import pytest

# The tests' own environment already has the build's and the client's dependencies, so no index is needed.
OFFLINE = ["--quiet", "--disable-pip-version-check", "--no-index", "--no-deps", "--no-build-isolation"]


def pip(command, *words):
    subprocess.run([sys.executable, "-m", "pip", command, *OFFLINE, *words], check=True)


def from_a_wheel(checkout):
    pip("wheel", "--wheel-dir", checkout, checkout / "client/python")
    return next(checkout.glob("cgd-*-py3-none-any.whl"))


def from_git(checkout):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no"]
    for words in (["init"], ["add", "."], ["commit", "-m", "client"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return f"git+{checkout.as_uri()}#subdirectory=client/python"


@pytest.mark.parametrize("requirement", [from_a_wheel, from_git])
def test_the_installed_package_solves_with_its_source_gone(requirement, root, tmp_path):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    shutil.copytree(root / "client/python", checkout / "client/python", ignore=shutil.ignore_patterns("__pycache__"))
    pip("install", "--target", site, requirement(checkout))
    shutil.rmtree(checkout)
    program = "import cgd; print(cgd.__file__, cgd.solve([[4]], [2]).x)"
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert output == f"{site}/cgd/__init__.py [0.5]\n"
    assert (site / "cgd/py.typed").exists()
