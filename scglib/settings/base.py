"""How settings are declared, checked and layered."""

import dataclasses
import functools
import reprlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from scglib.errors import InputError, suggest
from scglib.settings.parsers import Parser, one_of

S = TypeVar("S", bound="Settings")


def setting(default: Any, parse: Parser, metavar: str, about: str, accepts: str = "") -> Any:
    """Declare a flag, a TOML key and a keyword. `accepts` is the keyword's type, if it is wider."""
    metadata = {"parse": parse, "metavar": metavar, "about": about, "accepts": accepts}
    return dataclasses.field(default=default, metadata=metadata)


def flag(key: str) -> str:
    return f"-{key}" if len(key) == 1 else "--" + key.replace("_", "-")


def preset_setting() -> Any:
    about = "the defaults to start from; paper is the method as its paper states it"
    return setting("default", one_of("default", "paper"), "default|paper", about)


@dataclass(frozen=True)
class Settings:
    """The settings of one stage, parsed and checked on construction."""

    stage: ClassVar[str]
    paper: ClassVar[Mapping[str, Any]] = {}  # frozen: what `preset="paper"` changes

    def __post_init__(self) -> None:
        for key, field in self._declared().items():
            value = getattr(self, key)
            if value is not None or field.default is not None:
                object.__setattr__(self, key, self.parse(key, value))

    @classmethod
    def parse(cls, key: str, value: Any) -> Any:
        field = cls.__dataclass_fields__[key]
        if field.default is None and isinstance(value, str) and value == "auto":
            return None  # the way to undo an inherited value
        try:
            return field.metadata["parse"](value)
        except InputError:
            raise
        except ValueError as wanted:
            raise InputError(f"{flag(key)} must be {wanted}, not {_shown(value)}.") from None
        except (OverflowError, RecursionError, OSError):
            raise InputError(f"{flag(key)} is too large.") from None

    @classmethod
    @functools.cache  # every query resolves its settings, which asks for these several times
    def _declared(cls) -> dict[str, dataclasses.Field[Any]]:
        return {field.name: field for field in dataclasses.fields(cls)}

    @classmethod
    def names(cls) -> list[str]:
        return list(cls._declared())

    @classmethod
    def pick(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return this stage's share of some values. None means "not given"."""
        return {key: given[key] for key in cls.names() if given.get(key) is not None}

    @classmethod
    def among(cls: type[S], given: Mapping[str, Any]) -> S:
        """Resolve this stage's share of the values for several stages."""
        return cls.resolve(cls.pick(given))

    @classmethod
    def resolve(
        cls: type[S], given: Mapping[str, Any], stored: Mapping[str, Any] | None = None
    ) -> S:
        """Lay the given values over their preset, the stored values and the defaults."""
        require_known([key for key in given if given[key] is not None], cls.names())
        given = cls.pick(given)
        preset = cls.paper if given.get("preset") == "paper" else {}
        return cls(**{**cls.inherited(given, stored), **preset, **given})

    @classmethod
    def inherited(
        cls, given: Mapping[str, Any], stored: Mapping[str, Any] | None
    ) -> dict[str, Any]:
        """Return the stored values that neither a given value nor a given preset overrules."""
        if not stored:
            return {}
        overruled = {key for key, value in given.items() if value is not None}
        if "preset" in overruled:
            overruled.update(cls.paper)
        kept = [key for key in cls.names() if key not in overruled]
        return {key: stored[key] for key in kept if key in stored}

    def to_dict(self) -> dict[str, Any]:
        """Return the values as JSON would give them back."""
        values = dataclasses.asdict(self).items()
        return {key: list(value) if isinstance(value, tuple) else value for key, value in values}


def require_known(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f'There is no setting "{key}" here.{suggest(key, known)}')


def _shown(value: Any) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 200
    try:
        return short.repr(value)
    except ValueError:  # Python writes out no number of thousands of digits
        return "so long a number"
