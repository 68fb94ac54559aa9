"""The `scg` command: flags in, tables out."""

import os
import sys
from collections.abc import Sequence

from scglib.errors import InputError, ScgError, shell_message
from scglib.util.interrupts import unmasking_interrupts


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Return 0, or 2 for a usage or input error, or 1 for any other."""
    from scglib.cli.console import escape_controls, reporting

    try:
        with unmasking_interrupts():
            from scglib.cli.parser import parse  # slow enough to meet a Ctrl-C

            options = parse(arguments)
            with reporting(options.quiet):
                options.command(options)
        sys.stdout.flush()
    except BrokenPipeError:  # `scg export | head`; Python flushes once more as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ScgError, OSError, MemoryError) as error:
        message = shell_message(error) or type(error).__name__
        print(f"scg: error: {escape_controls(message)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("scg: interrupted. What was stored before is unchanged.", file=sys.stderr)
        return 130
    return 0


def job(command: str) -> None:
    """Run a command on this process's arguments, as a scheduler's task.

    It exits only on a failure, because Databricks takes any SystemExit for one.
    """
    if code := main([command, *sys.argv[1:]]):
        sys.exit(code)
