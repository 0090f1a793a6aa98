"""Get a file's bytes from a path or an upload: unpacked, within limits, and as UTF-8."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from rocwidgets.sources.problems import (
    MAX_UNPACKED_BYTES,
    MAX_UPLOAD_BYTES,
    MAX_UPLOAD_CELLS,
    Question,
    Remedy,
)

HEAD_BYTES = 1 << 18
MAX_LINE_BYTES = 4_000_000
MAX_UPLOAD_COLUMNS = 2_000
MAX_UPLOAD_NAME_LENGTH = 500
_HEAD_LINES = 6
_GZIP_START = b"\x1f\x8b"
OTHER_ENCODING = Remedy("encoding", "to name another one, such as cp1252 or utf-16")


@dataclass(frozen=True, eq=False)
class Content:
    """The content of one file, with the checks of its size."""

    # A path, which Polars maps into memory, or the bytes themselves.
    source: Path | bytes
    # What messages call the file.
    name: str
    # Only uploads are held to the limits on size.
    uploaded: bool
    gzipped: bool = False

    @classmethod
    def of(cls, source: Any, name: str | None = None) -> Content:
        """Take a path, an open binary file, or the bytes of an upload. Gzip is unpacked."""
        if isinstance(source, str | os.PathLike):
            content = cls(Path(source).expanduser(), name or str(source), uploaded=False)
        elif isinstance(source, bytes | bytearray | memoryview):
            content = cls(bytes(source), name or "the file", uploaded=True)
            content.check_size(content.size, MAX_UPLOAD_BYTES, "bytes")
        elif isinstance(source, io.BufferedIOBase):
            content = cls(source.read(), name or "the file", uploaded=False)
        else:
            raise TypeError(
                f"Expected a file's path or its bytes, not {type(source).__name__}. "
                "For a data frame, use rw.Results.from_frame."
            )
        return content._unpacked() if content.starts_with(_GZIP_START) else content

    @property
    def size(self) -> int:
        """The number of bytes."""
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    def open(self) -> BinaryIO:
        """Return the bytes as a stream."""
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """Return the first bytes, or all of them for a `size` of -1."""
        with self.open() as stream:
            return stream.read(size)

    def starts_with(self, signature: bytes) -> bool:
        """Return whether these are the file's first bytes."""
        return self.head(len(signature)) == signature

    def first_lines(self, size: int = HEAD_BYTES) -> str:
        """Return the whole lines among the first `size` bytes, and at least a few lines."""
        head = self.head(size)
        if len(head) == size:  # The file goes on.
            line_count = max(head.count(b"\n"), head.count(b"\r"))
            if line_count < _HEAD_LINES and size < MAX_LINE_BYTES:
                return self.first_lines(4 * size)
            last_line_end = max(head.rfind(b"\n"), head.rfind(b"\r"))
            if last_line_end < 0:
                raise self._endless_line()
            head = head[: last_line_end + 1]
        return self.decode(head, "utf-8-sig")

    def check_lines(self, end_of_line: bytes) -> None:
        """Refuse an upload with a line too long to be a row."""
        if not self.uploaded:
            return
        data = self.head(-1)
        start = 0
        while len(data) - start > MAX_LINE_BYTES:
            line_end = data.rfind(end_of_line, start, start + MAX_LINE_BYTES)
            if line_end < 0:
                raise self._endless_line()
            start = line_end + 1

    def _endless_line(self) -> ValueError:
        return ValueError(
            f"{self.name} has a line of more than {MAX_LINE_BYTES // 10**6} MB, so it is not a "
            "table. Save it with one case on each line."
        )

    def as_utf8(self, encoding: str) -> Content:
        """Return the same text in UTF-8, the one encoding that Polars reads."""
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            return self
        return replace(self, source=self.decode(self.head(-1), encoding).encode())

    def decode(self, data: bytes, encoding: str) -> str:
        """Return `data` as text, or ask for the right encoding."""
        try:
            return data.decode(encoding)
        except UnicodeError as error:
            cause = f"{self.name} is not in the encoding {encoding.removesuffix('-sig')}."
            raise Question(cause, OTHER_ENCODING) from error

    def check_size(self, size: int, limit: int, unit: str) -> None:
        """Refuse an upload that would not fit in a small machine's memory."""
        if self.uploaded and size > limit:
            raise ValueError(
                f"{self.name} has more than {limit:,} {unit}, the limit for an upload. Keep only "
                "the label and score columns, or open it by its path with rw.read."
            )

    def check_columns(self, count: int) -> None:
        """Refuse an upload with more columns than anyone picks from."""
        self.check_size(count, MAX_UPLOAD_COLUMNS, "columns")

    def check_names(self, names: Sequence[str]) -> None:
        """Refuse an upload whose columns are too many, or have names without end."""
        self.check_columns(len(names))
        longest = max(map(len, names), default=0)
        self.check_size(longest, MAX_UPLOAD_NAME_LENGTH, "characters in a column's name")

    def check_cells(self, cells: int) -> None:
        """Refuse an upload with too many cells, however well they were packed."""
        self.check_size(cells, MAX_UPLOAD_CELLS, "cells")

    def check_unpacked(self, size: int) -> None:
        """Refuse an upload that grows too much when unpacked."""
        self.check_size(size, MAX_UNPACKED_BYTES, "bytes when unpacked")

    def unreadable(self, kind: str, error: BaseException) -> ValueError:
        """Return the error for a file that could not be read as this `kind` of file."""
        cause = str(error).partition("\n")[0]
        return ValueError(f"{self.name} cannot be read as {kind}: {cause}. Save it again.")

    def _unpacked(self) -> Content:
        try:
            with self.open() as packed, gzip.open(packed) as stream:
                data = stream.read(MAX_UNPACKED_BYTES + 1 if self.uploaded else -1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.unreadable("gzip", error) from error
        self.check_unpacked(len(data))
        return replace(self, source=data, gzipped=True)
