"""How the documents of a collection unfold, and which events go together in them."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `import scglib` costs neither a JVM nor a compiler.
_HOMES = {
    "Corpus": "scglib.api.corpus",
    "GridEnsemble": "scglib.api.model",
    "GridModel": "scglib.api.model",
    "InputError": "scglib.errors",
    "ScgError": "scglib.errors",
    "ScgWarning": "scglib.errors",
    "SequentialGrid": "scglib.api.training",
    "SketchIndex": "scglib.api.index",
    "build_sketches": "scglib.api.sketches",
    "info": "scglib.api.describe",
    "merge_sketches": "scglib.api.merging",
    "prepare": "scglib.api.corpus",
    "remove": "scglib.api.pipeline",
    "run": "scglib.api.pipeline",
    "vacuum": "scglib.api.vacuuming",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scglib' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
