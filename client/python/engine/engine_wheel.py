"""Makes the wheel that has the engine in it: the pure package, with cgd and cgctl in the package cgd_engine.

It is the build backend of the project's own pyproject.toml, and there takes the system's libraries as they are.
`make wheel` runs it as a program, on a folder that bundle_libraries.py has filled.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
ENTRY_POINTS = "[console_scripts]\ncgd = cgd_engine:cgd\ncgctl = cgd_engine:cgctl\n"


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=sys.stderr)


def pack(engine: Path, platform: str, destination: Path) -> str:
    """`engine` holds bin/ and whatever else belongs in the package. Returns the wheel's name."""
    wheel = (sys.executable, "-m", "wheel")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        _run(sys.executable, "-m", "flit_core.wheel", "--outdir", work, HERE.parent)
        _run(*wheel, "unpack", "--dest", work / "tree", next(work.glob("*.whl")))
        tree = next((work / "tree").iterdir())
        shutil.copytree(engine, tree / "cgd_engine")
        shutil.copy(HERE / "cgd_engine/__init__.py", tree / "cgd_engine")
        facts = next(tree.glob("*.dist-info"))
        shutil.copy(ROOT / "LICENSE", facts)
        (facts / "entry_points.txt").write_text(ENTRY_POINTS)
        pure = (facts / "WHEEL").read_text()
        (facts / "WHEEL").write_text(pure.replace("Purelib: true", "Purelib: false").replace("-any", f"-{platform}"))
        _run(*wheel, "pack", "--dest-dir", destination, tree)
        return f"{tree.name}-py3-none-{platform}.whl"


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: object = None,  # noqa: ARG001
) -> str:
    if sys.platform != "linux":
        raise SystemExit("The engine runs on Linux. For the client alone, add #subdirectory=client/python to the URL.")
    with tempfile.TemporaryDirectory() as name:
        build, programs = Path(name, "build"), Path(name, "engine/bin")
        try:
            # Without -Werror: a warning that is new in the user's compiler must not stop an installation.
            _run("make", "-s", f"-j{os.cpu_count()}", f"BUILD={build}", "WARNINGS=", "all", cwd=ROOT)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SystemExit(f"The engine did not build ({error}). `make setup` installs what it needs.") from None
        programs.mkdir(parents=True)
        for program in ("cgd", "cgctl"):
            _run("strip", "-o", programs / program, build / program)
        return pack(programs.parent, sysconfig.get_platform().replace("-", "_"), Path(wheel_directory))


if __name__ == "__main__":
    folder, tag, output = sys.argv[1:]
    print(Path(output, pack(Path(folder), tag, Path(output))))
