"""Run scg, and die by SIGKILL at one point: python killed.py MODULE:NAME:CALL:WHEN ARGUMENT...

WHEN is before, after, or the seconds into the call. Any JVM that the command started dies too.
"""

import itertools
import os
import pkgutil
import signal
import sys
import threading

from scglib.cli import main

module, name, call, when = sys.argv[1].split(":")
holder, _, attribute = name.rpartition(".")
owner = pkgutil.resolve_name(f"scglib.{module}:{holder}")
original, calls = getattr(owner, attribute), itertools.count(1)


def die():
    os.killpg(os.getpid(), signal.SIGKILL)  # the test makes this process its group's leader


def fatal(*arguments, **keywords):
    if next(calls) != int(call):
        return original(*arguments, **keywords)
    if when != "before":
        if when != "after":
            threading.Timer(float(when), die).start()
        original(*arguments, **keywords)
    return die()


setattr(owner, attribute, fatal)
sys.exit(main(sys.argv[2:]))
