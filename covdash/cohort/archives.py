"""Reading of zip and gzip archives within the size limit."""

import gzip
import io
import zipfile
from collections.abc import Iterator

from covdash.cohort.limits import require_bytes
from covdash.cohort.read_errors import GZIP_ERRORS, ZIP_ERRORS, translate_read_errors

GZIP_SIGNATURE = b"\x1f\x8b"
ZIP_SIGNATURE = b"PK\x03\x04"
_BLOCK_SIZE = 1 << 22


def decompress_gzip(data: bytes, name: str) -> bytes:
    output = io.BytesIO()
    with gzip.open(io.BytesIO(data)) as file:
        while True:
            with translate_read_errors(name, GZIP_ERRORS):
                block = file.read(_BLOCK_SIZE)
            if not block:
                return output.getvalue()
            output.write(block)
            require_bytes(name, output.tell(), unpacked=True)


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    with translate_read_errors(name, ZIP_ERRORS):
        archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile stops at each member's declared size, so the declared sizes can be trusted.
    require_bytes(name, sum(member.file_size for member in archive.infolist()), unpacked=True)
    return archive


def iter_member_blocks(archive: zipfile.ZipFile, member: str, name: str) -> Iterator[bytes]:
    with translate_read_errors(name, ZIP_ERRORS), archive.open(member) as file:
        while block := file.read(_BLOCK_SIZE):
            yield block


def read_member(archive: zipfile.ZipFile, member: str, name: str) -> bytes:
    with translate_read_errors(name, ZIP_ERRORS):
        return archive.read(member)
