"""Files that are whole or absent, and archives of arrays that notice damage."""

import hashlib
import json
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.errors import BagwiseError

FORMAT_VERSION = 1
PARTIAL_PREFIX = ".partial-"


class DamagedFileError(BagwiseError):
    """A stored file is truncated or fails its checksum."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). Delete it and run again.")
        self.path = path


class NewerFileError(BagwiseError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a newer bagwise. Upgrade to read it.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_sha256s(folder: Path) -> dict[str, str]:
    """Each visible file's hash, by its path inside `folder`."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): file_sha256(path) for path in files}


def save_archive(
    path: Path, arrays: Mapping[str, Any], facts: Mapping[str, Any] | None = None, compressed: bool = False
) -> None:
    """Store arrays, and `facts` as JSON, in one `.npz` file. Arrays that are None are left out."""
    members: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    header = json.dumps({"format_version": FORMAT_VERSION, "arrays": list(members), "facts": facts or {}})
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    # `np.savez_compressed` cannot be set to the quickest level.
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w", method, compresslevel=1) as archive:
        for name, array in ({"header": np.frombuffer(header.encode(), np.uint8)} | members).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asanyarray(array))


def load_archive(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and facts that `save_archive` stored. The zip format's CRCs reveal damage."""
    return _load(path, with_arrays=True)


def load_facts(path: Path) -> dict[str, Any]:
    """The facts alone, at a cost that does not depend on the size of the arrays."""
    return _load(path, with_arrays=False)[1]


def _load(path: Path, with_arrays: bool) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(_read_member(archive, "header").tobytes())
                # A damaged directory can drop a member without any checksum failing.
                names = header["arrays"] if with_arrays else []
                arrays = {name: _read_member(archive, name) for name in names}
        except MemoryError:
            raise
        except Exception as error:  # Damage surfaces as almost any error of zipfile or numpy.
            raise DamagedFileError(path, error) from error
    if header["format_version"] > FORMAT_VERSION:
        raise NewerFileError(path)
    return arrays, header["facts"]


def _read_member(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member)
        # The checksum is compared only at the member's end, which a damaged shape would stop short of.
        if member.read(1):
            raise ValueError(f"{name} is longer than its shape")
    return array
