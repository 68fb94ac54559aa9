"""Write a file that stands alone, such as a page or a figure."""

import uuid
from pathlib import Path

from scglib.errors import InputError


def write_whole(path: Path, content: bytes) -> Path:
    """Replace the file in one step, unless it is already right."""
    if path.is_file() and path.read_bytes() == content:
        return path
    staged = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.write_bytes(content)
        staged.replace(path)
    except OSError as error:
        if staged.exists():
            staged.unlink()
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    return path
