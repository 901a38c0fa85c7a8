"""Translation of a file format library's exceptions to InputError."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager

from covdash.errors import InputError

GZIP_ERRORS = (OSError, EOFError, zlib.error)
ZIP_ERRORS = (
    *GZIP_ERRORS,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zstd.ZstdError,
    RuntimeError,  # encrypted member or unsupported compression method
    ValueError,  # invalid offset or member name
    OverflowError,
)


@contextmanager
def translate_read_errors(name: str, error_types: tuple[type[Exception], ...]) -> Iterator[None]:
    """Report `error_types` as damage to the file `name`. The block must contain only library calls."""
    try:
        yield
    except BaseException as error:
        # PyO3 does not export the class of a Rust panic, which derives from BaseException.
        is_rust_panic = type(error).__module__ == "pyo3_runtime"
        if isinstance(error, MemoryError) or not (is_rust_panic or isinstance(error, error_types)):
            raise
        raise InputError(
            f"{name} cannot be read: it is damaged, cut short or protected by a password. "
            "Export it again, as CSV, Excel or Parquet."
        ) from error
