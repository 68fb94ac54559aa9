"""Draw a model."""

import uuid
from pathlib import Path

from scglib.errors import InputError
from scglib.report.page import render_page
from scglib.store.models import read_model
from scglib.store.snapshot import PathLike, Snapshot, local_path


def write_map(model: PathLike, out: PathLike) -> Path:
    """Write a stored model's map as one HTML file that needs no network."""
    path = local_path(out)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"--out must name an .html file, not {path}.")
    page = render_page(read_model(Snapshot.open(model, "model"))).encode()
    if path.is_file() and path.read_bytes() == page:
        return path
    staged = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.write_bytes(page)
        staged.replace(path)
    except OSError as error:
        if staged.exists():
            staged.unlink()
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    return path
