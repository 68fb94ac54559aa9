# What `__init__.py` loads lazily, for editors and type checkers.
from scglib.api.corpus import Corpus as Corpus
from scglib.api.corpus import prepare as prepare
from scglib.api.describe import info as info
from scglib.api.index import SketchIndex as SketchIndex
from scglib.api.merging import merge_sketches as merge_sketches
from scglib.api.model import GridEnsemble as GridEnsemble
from scglib.api.model import GridModel as GridModel
from scglib.api.pipeline import remove as remove
from scglib.api.pipeline import run as run
from scglib.api.sketches import build_sketches as build_sketches
from scglib.api.training import SequentialGrid as SequentialGrid
from scglib.api.vacuuming import vacuum as vacuum
from scglib.errors import InputError as InputError
from scglib.errors import ScgError as ScgError
from scglib.errors import ScgWarning as ScgWarning

__version__: str
