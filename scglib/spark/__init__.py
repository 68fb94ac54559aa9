"""Each stage's distributed form. It moves data, and leaves the maths to the packages below.

It keeps to what Spark Connect offers: no SparkContext, RDD, broadcast, accumulator or cache.
"""

from importlib.util import find_spec

from scglib.errors import InputError

if find_spec("pyspark") is None:
    raise InputError('This needs Spark. Install scglib with its extra: pip install ".[spark]".')
