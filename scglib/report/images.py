"""Turn a figure into the bytes of a file. The same figure always gives the same bytes."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure

_UNDATED = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def image_bytes(figure: Figure, suffix: str) -> bytes:
    file = io.BytesIO()
    with rc_context({"svg.hashsalt": "scglib", "pdf.fonttype": 42}):  # journals refuse Type 3
        figure.savefig(file, format=suffix[1:], dpi=200, metadata=_UNDATED[suffix])
    return file.getvalue()
