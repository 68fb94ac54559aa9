"""Write figures as the page shows them."""

from collections.abc import Iterable


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * (lines[0].count("|") - 1) + "|", *lines[1:]])


def as_ratio(value: float) -> str:
    if value < 2:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 20 else f"{value:,.0f}"


def as_time(seconds: float) -> str:
    return f"{as_ratio(seconds * 1e3)} ms" if seconds < 1 else f"{as_ratio(seconds)} s"


def as_minutes(seconds: float) -> str:
    return f"{seconds / 60:.1f} minutes"


def as_range(values: list[float], form: str = ".3f") -> str:
    return " to ".join(dict.fromkeys(format(own, form) for own in (min(values), max(values))))


def as_size(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"
