"""Compile the kernels once, so that no machine with this kind of processor has to."""

import numpy as np
import pyarrow as pa

from scglib import SequentialGrid
from scglib.sketch import bottomk

documents = [[["a", "b"], ["c"]]]
SequentialGrid((3, 3, 2), min_count=1, iterations=1).fit(documents).score([*documents, "It is."])
bottomk.merge([bottomk.sketch(pa.array([["a"]]), np.array([0]), 2)], 2)
