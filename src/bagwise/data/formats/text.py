"""The content of a file, decompressed and decoded."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import charset_normalizer
import pyarrow as pa

from bagwise.data import limits
from bagwise.errors import BagwiseError


def _open_zipped(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(members) != 1:
            raise BagwiseError(f"The archive holds {len(members)} files. Unpack it and name the table.")
        return archive.open(members[0])


DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def read_bytes(path: Path) -> bytes:
    too_large = BagwiseError(
        f"The file holds over {limits.MAX_TEXT_BYTES:,} bytes, the limit. Use a part of it."
    )
    if path.stat().st_size > limits.MAX_TEXT_BYTES:
        raise too_large
    if path.suffix.lower() not in DECOMPRESSORS:
        return path.read_bytes()
    content = bytearray()
    try:
        with DECOMPRESSORS[path.suffix.lower()](path) as file:
            while chunk := file.read(1 << 22):
                content += chunk
                if len(content) > limits.MAX_TEXT_BYTES:
                    raise too_large
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise BagwiseError(f"The file cannot be decompressed: {error}.") from error
    return bytes(content)


def read_text(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    candidates = [encoding] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(read_bytes(path), cp_isolation=candidates, threshold=10).best()
    if match is None:
        raise BagwiseError(
            f"The file is not text in {encoding or 'Unicode or Windows-1252'}. "
            "Give its encoding with --encoding, or its format with --format."
        )
    return str(match), match.encoding
