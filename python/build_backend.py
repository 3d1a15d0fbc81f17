"""Builds the wheel, as PEP 517 asks, with nothing to download.

The wheel brings the C library: that of SPIRV2LL_LIBRARY or of the release archive round this folder, or else one
that Go builds from the checkout. Where there is none of those, the package looks for an installed one as it runs.
"""

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARY = "libspirv2ll.so"


class UnsupportedOperation(Exception):
    """The name that PEP 517 gives the error for an archive that cannot be made."""


def _library() -> bytes | None:
    released, builder = HERE.parent / "lib" / LIBRARY, HERE.parent / "tools" / "build-library"
    if named := os.environ.get("SPIRV2LL_LIBRARY"):
        return Path(named).read_bytes()
    if released.exists():
        return released.read_bytes()
    if not builder.exists() or not shutil.which("go"):
        return None
    with tempfile.TemporaryDirectory() as stage:
        subprocess.run([builder, stage], check=True)
        return Path(stage, "lib", LIBRARY).read_bytes()


def _version() -> str:
    """That of the release archive round this folder, so that pip takes a later one for an upgrade."""
    command, said = HERE.parent / "bin" / "spirv2ll", ""
    if command.exists():
        said = subprocess.run([command, "--version"], capture_output=True, text=True, check=True).stdout
    if release := re.search(r"v(\d+\.\d+\.\d+)(-)?", said):
        return release[1] + (".dev0" if release[2] else "")
    return "0.1.0"


def _record(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    project = tomllib.loads((HERE / "pyproject.toml").read_text())["project"] | {"version": _version()}
    sources = sorted([*HERE.glob("spirv2ll/*.py"), HERE / "spirv2ll" / "py.typed"])
    files = {path.relative_to(HERE).as_posix(): path.read_bytes() for path in sources}
    stem, tag = f"{project['name']}-{project['version']}", "py3-none-any"
    if library := _library():
        files[f"spirv2ll/{LIBRARY}"], tag = library, f"py3-none-linux_{platform.machine()}"
    info = f"{stem}.dist-info"
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {project['version']}",
        f"Summary: {project['description']}",
        f"License: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
    ]
    files[f"{info}/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: {str(not library).lower()}\nTag: {tag}\n".encode()
    if (licence := HERE.parent / "LICENSE").exists():
        files[f"{info}/LICENSE"] = licence.read_bytes()
    files[f"{info}/RECORD"] = "".join([*(_record(*file) for file in files.items()), f"{info}/RECORD,,\n"]).encode()
    name = f"{stem}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # with a fixed date, so that the same files give the same wheel
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the library's sources are the whole repository; build a wheel")
