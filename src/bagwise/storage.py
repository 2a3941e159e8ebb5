"""Files that are whole or absent, and archives of arrays that notice damage."""

import json
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.errors import BagwiseError

FORMAT_VERSION = 1


class DamagedFileError(BagwiseError):
    """A stored file is truncated or fails its checksum."""


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_archive(path: Path, arrays: Mapping[str, Any], facts: Mapping[str, Any] | None = None) -> None:
    """Store arrays, and `facts` as JSON, in one `.npz` file. Arrays that are None are left out."""
    header = json.dumps({"format_version": FORMAT_VERSION, "facts": facts or {}})
    members: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **members)


def load_archive(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and facts that `save_archive` stored. The zip format's CRCs reveal damage."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise DamagedFileError(f"{path} is damaged ({error}). Delete it and run again.") from error
    if header["format_version"] > FORMAT_VERSION:
        raise BagwiseError(f"{path} was written by a newer bagwise. Upgrade to read it.")
    return arrays, header["facts"]
