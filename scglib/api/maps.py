"""Draw a model."""

from pathlib import Path
from typing import Any

from scglib.errors import InputError
from scglib.report.page import render_page
from scglib.settings.stages import MapSettings
from scglib.store.files import write_whole
from scglib.store.models import read_model
from scglib.store.snapshot import PathLike, Snapshot, local_path

SUFFIXES = {"grid": (".html", ".htm"), "mixture": (".png", ".svg", ".pdf")}


def write_map(model: PathLike, out: PathLike, **settings: Any) -> Path:
    """Write a stored model's map as one HTML file that needs no network, or its mixture's plot."""
    figure, path = MapSettings.resolve(settings).figure, local_path(out)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES[figure] or path.is_dir():
        kind = "an .html" if figure == "grid" else "a .png, .svg or .pdf"
        raise InputError(f"--out must name {kind} file, not {path}.")
    trained = read_model(Snapshot.open(model, "model"))
    if figure == "grid":
        return write_whole(path, render_page(trained).encode())
    from scglib.report import images, mixing  # matplotlib is slow to load

    return write_whole(path, images.image_bytes(mixing.draw_mixing(trained), suffix))
