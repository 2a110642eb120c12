"""A classifier's words, read into a tree that prints its options in full, as Java's `getOptions` does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mekatwin.meka_command import NeedsJava
from mekatwin.meka_command.arguments import Words
from mekatwin.meka_command.classes import CLASSES, IF_POSITIVE, J48, JavaClass, Only, Part
from mekatwin.meka_command.number_formats import shortest
from mekatwin_native.services import integer, number, split_words


@dataclass(frozen=True)
class Classifier:
    name: str
    settings: dict[str, Any]
    """Every option's value, given or not."""
    base: "Classifier | None"

    @classmethod
    def read(cls, name: str, given: Sequence[str]) -> "Classifier":
        if name not in CLASSES:
            raise NeedsJava(f"only Java can print the options of {name}")
        java, words = CLASSES[name], Words(given)
        settings = {option: _take(words, option, default) for option, default in java.options.items()}
        base = java.base and (words.value("-W") or java.base)
        first, *inner = words.rest() or ["--"]
        if first != "--":
            raise NeedsJava(f"only Java can print what {_short(name)}'s option {first} does")
        return cls(name, settings, cls.read(base, inner) if base else None)

    @property
    def short_name(self) -> str:
        return _short(self.name)

    @property
    def java(self) -> JavaClass:
        return CLASSES[self.name]

    def nested(self) -> Iterator["Classifier"]:
        """Itself, its base, and so on."""
        yield self
        if self.base:
            yield from self.base.nested()

    def options(self) -> list[str]:
        words = []
        for option, value in self.settings.items():
            if self.name == J48 and option == "-C" and self.settings["-U"]:
                continue
            if value is True:
                words.append(option)
            elif value is not False and value is not IF_POSITIVE:
                words += [option, _printed(value)]
        if self.base:
            inner = self.base.options()
            words += ["-W", self.base.name, *(["--", *inner] if inner else [])]
        return words


def _short(name: str) -> str:
    return name.rpartition(".")[2]


def _take(words: Words, option: str, default: Any) -> Any:
    if default is False:
        return words.flag(option)
    word = words.value(option)
    if isinstance(default, Part):
        name, *options = split_words(word or default)
        return Classifier.read(name, options)
    if not word:
        return default
    try:
        if default is IF_POSITIVE:
            return integer(word) if integer(word) > 0 else IF_POSITIVE
        if isinstance(default, Only) and word != default:
            raise ValueError
        if isinstance(default, str):
            return word
        return integer(word) if isinstance(default, int) else type(default)(number(word))
    except ValueError:
        raise NeedsJava(f"only Java can print what {option} {word} does") from None


def _printed(value: Any) -> str:
    if isinstance(value, Classifier):
        return " ".join([value.name, *value.options()])
    return str(value) if isinstance(value, str | int) else shortest(value)
