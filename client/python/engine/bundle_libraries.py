"""Fills a folder with programs, the libraries that they load and those libraries' licences.

Usage: bundle_libraries.py TOOLCHAIN FOLDER PROGRAM...

Libraries come from the conda environment TOOLCHAIN or else from Debian's packages. It fails on one under the GPL.
"""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Every system that manylinux speaks of has these.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+))\.so")
PUBLIC_DOMAIN = "blessing"  # SQLite's, which asks for no notice
# Debian gives one text for all of SuiteSparse, whose parts differ.
DEBIAN_LICENCES = {
    "libcjson": "MIT",
    **dict.fromkeys(["libamd", "libcolamd", "libsuitesparseconfig"], "BSD-3-Clause"),
    **dict.fromkeys(["libldl", "libklu", "libbtf"], "LGPL-2.1-or-later"),
}
# Containers often have NVIDIA's driver without this file, which tells the GL loader of it.
NVIDIA_DRIVER = {"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    texts: tuple[Path, ...]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def needed_libraries(programs: list[Path]) -> dict[str, Path]:
    found = re.findall(r"(\S+) => (/\S+)", output_of("ldd", *programs))
    return {name: Path(path) for name, path in found if not SYSTEM.match(name)}


def conda_packages(toolchain: Path) -> dict[Path, Package]:
    """By each of their files."""
    packages: dict[Path, Package] = {}
    for record in toolchain.glob("conda-meta/*.json"):
        facts = json.loads(record.read_text())
        texts = Path(facts["extracted_package_dir"], "info/licenses").rglob("*")
        package = Package(facts["name"], facts["version"], facts["license"], tuple(t for t in texts if t.is_file()))
        packages |= {toolchain / file: package for file in facts["files"]}
    return packages


def debian_package(library: Path) -> Package:
    name = output_of("dpkg-query", "--search", f"*/{library.name}").split(":")[0]
    version = output_of("dpkg-query", "--show", "--showformat=${Version}", name)
    licence = DEBIAN_LICENCES[library.name.split(".")[0]]
    terms = [Path("/usr/share/common-licenses/LGPL-2.1")] if "LGPL" in licence else []
    return Package(name, version, licence, (Path("/usr/share/doc", name, "copyright"), *terms))


def write_licences(packages: set[Package], folder: Path) -> None:
    lines = []
    for package in sorted(packages, key=lambda package: package.name):
        if re.search(r"\bA?GPL", package.licence) or not (package.texts or package.licence == PUBLIC_DOMAIN):
            sys.exit(
                f"{package.name} cannot be shipped: its licence is {package.licence}, in {len(package.texts)} files"
            )
        (folder / package.name).mkdir(parents=True)
        for text in package.texts:
            shutil.copyfile(text, folder / package.name / text.name)
        lines.append(f"{package.name} {package.version}: {package.licence}\n")
    preface = "The libraries in ../lib are conda-forge's and Debian's builds, which also publish their sources.\n\n"
    (folder / "README").write_text(preface + "".join(lines))


def main(toolchain: Path, folder: Path, *programs: Path) -> None:
    def install(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        output_of("strip", "-o", target, source)
        target.chmod(0o755)
        output_of(toolchain / "bin/patchelf", "--set-rpath", "$ORIGIN/../lib", target)

    libraries = {name: path.resolve() for name, path in needed_libraries(list(programs)).items()}
    for program in programs:
        install(program, folder / "bin" / program.name)
    for name, path in libraries.items():
        install(path, folder / "lib" / name)
    packages = conda_packages(toolchain)
    write_licences({packages.get(path) or debian_package(path) for path in libraries.values()}, folder / "licences")
    (folder / "egl_vendor.d").mkdir()
    (folder / "egl_vendor.d/10_nvidia.json").write_text(json.dumps(NVIDIA_DRIVER))


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
