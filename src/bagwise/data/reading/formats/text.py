"""The content of a file, decompressed and decoded."""

import bz2
import gzip
import io
import logging
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from bagwise.data.reading import limits
from bagwise.errors import BagwiseError

_NOT_TEXT = (
    "The file is not plain text, and its name shows no format that bagwise reads. Give its --format, or save "
    "the table as CSV."
)
_USUAL_ENCODINGS = ["utf-8", "windows-1252"]
# It would print a line of its own before our message.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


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


def plain_suffix(path: Path) -> str:
    """The suffix that tells the format: `.csv` for `a.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path).suffix.lower()


def binary_input(path: Path) -> BinaryIO:
    return io.BytesIO(read_bytes(path)) if path.suffix.lower() in DECOMPRESSORS else path.open("rb")


@contextmanager
def refusing_damage(expected: str) -> Iterator[None]:
    """The libraries for binary formats fail on a damaged file with almost any error."""
    try:
        yield
    except (BagwiseError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise BagwiseError(f"The file is not {expected}: {error}") from error


def read_bytes(path: Path, compression: str | None = None) -> bytes:
    """compression: the usual suffix for it, if the file's own does not tell."""
    compression = compression or path.suffix.lower()
    too_large = BagwiseError(
        f"The file holds over {limits.MAX_TEXT_BYTES:,} bytes, the limit. Use a part of it."
    )
    if path.stat().st_size > limits.MAX_TEXT_BYTES:
        raise too_large
    if compression not in DECOMPRESSORS:
        return path.read_bytes()
    content = bytearray()
    try:
        with DECOMPRESSORS[compression](path) as file:
            while chunk := file.read(1 << 22):
                content += chunk
                if len(content) > limits.MAX_TEXT_BYTES:
                    raise too_large
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise BagwiseError(f"The file cannot be decompressed: {error}.") from error
    return bytes(content)


def read_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the name of the file's own encoding. A large file is seldom more than ASCII."""
    if not (content := read_bytes(path)):
        raise BagwiseError("The file is empty.")
    if encoding is None and content.isascii():
        return content, "utf-8"
    text, encoding = _decode(content, encoding)
    del content
    return text.encode(errors="replace"), encoding


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except (UnicodeError, LookupError) as error:
            raise BagwiseError(f"--encoding: the file is not text in {encoding}.") from error
    from bs4 import UnicodeDammit

    # A byte-order mark decides, and then the first encoding that fits. Guessing from letter frequencies
    # would misread tables, which are mostly digits.
    decoded = UnicodeDammit(content, user_encodings=_USUAL_ENCODINGS)
    expected = decoded.detector.sniffed_encoding, *_USUAL_ENCODINGS
    if decoded.contains_replacement_characters or decoded.original_encoding not in expected:
        raise BagwiseError(
            _NOT_TEXT
            if b"\0" in content
            else "The file is not text in UTF-8 or Windows-1252. Name its --encoding."
        )
    return decoded.unicode_markup or "", str(decoded.original_encoding)
