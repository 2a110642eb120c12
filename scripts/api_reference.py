"""A Griffe extension that describes the public names as they are at run time, for mkdocs.yml.

The source alone would not do: names load lazily, dataclasses make the constructors, methods are inherited,
and a decorator fills in the docstrings.
"""

import inspect
import re
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import griffe

# Users never call these. docs/extending.md describes them.
PROTOCOL = {"fit_many", "fit_one"}
FIRST = ("fit", "predict_proba", "predict")
MODULE_PREFIX = re.compile(r"\b(?:[a-z_]\w*\.)+(?=[A-Za-z])")
ENTRY = re.compile(r"^(\*{0,2}\w+(?:, \w+)*) : (.+?)(?:, optional|, default\b.*)?$", re.MULTILINE)


class PublicNames(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        describe_module(pkg, import_module(pkg.name))


class Docstring(griffe.Docstring):
    def parse(self, *arguments: Any, **options: Any) -> list[griffe.DocstringSection]:
        """Give each parameter its own type and default.

        Griffe gives all of `heap, jars` those of the first, and takes the first of `{a, b}` for the default.
        """
        sections = super().parse(*arguments, **options)
        entries = ENTRY.findall(self.value.partition("Parameters\n---")[2].partition("\n---")[0])
        written = {name: kind for names, kind in entries if kind != "optional" for name in names.split(", ")}
        owner: Any = self.parent
        for section in sections:
            for entry in section.value if isinstance(section, griffe.DocstringSectionParameters) else ():
                real = owner.parameters[entry.name]
                entry.annotation, entry.default = written.get(entry.name, real.annotation), real.default
        return sections


def describe_module(described: griffe.Module, module: ModuleType) -> None:
    """Replace what was read from the source with the names in `__all__`."""
    described.members.clear()
    described.docstring = None  # Each page has an introduction of its own.
    described.exports = list(module.__all__)
    for name in sorted(module.__all__, key=str.lower):
        item = getattr(module, name)
        if inspect.ismodule(item):
            described.set_member(name, part := griffe.Module(name, filepath=described.filepath))
            describe_module(part, item)
        else:
            described.set_member(
                name, (describe_class if inspect.isclass(item) else describe_function)(name, item)
            )


def describe_class(name: str, cls: type) -> griffe.Class:
    described = griffe.Class(name, docstring=docstring(cls))
    if issubclass(cls, BaseException):
        described.bases = [base.__name__ for base in cls.__bases__]
    else:
        described.set_member("__init__", griffe.Function("__init__", parameters=parameters(cls)))
    members = dict(inspect.getmembers_static(cls))
    for member in dict.fromkeys([*(it for it in FIRST if it in members), *members]):
        value = members[member]
        home = next(base for base in cls.__mro__ if member in vars(base))
        if member.startswith("_") or member in PROTOCOL or not home.__module__.startswith("mekatwin"):
            continue
        if isinstance(value, property | cached_property):
            hint = returned(value.fget if isinstance(value, property) else value.func)
            described.set_member(
                member, griffe.Attribute(member, annotation=hint, docstring=docstring(value))
            )
        elif inspect.isfunction(value) or isinstance(value, classmethod):
            described.set_member(member, describe_function(member, getattr(cls, member)))
    return described


def describe_function(name: str, function: Any) -> griffe.Function:
    return griffe.Function(
        name, parameters=parameters(function), returns=returned(function), docstring=docstring(function)
    )


def parameters(item: Any) -> griffe.Parameters:
    return griffe.Parameters(
        *(
            griffe.Parameter(
                parameter.name,
                annotation=annotation(parameter.annotation),
                kind=griffe.ParameterKind[parameter.kind.name.lower()],
                default=default(parameter.default),
            )
            for parameter in inspect.signature(item).parameters.values()
        )
    )


def returned(function: Any) -> str | None:
    return annotation(inspect.signature(function).return_annotation)


def default(value: Any) -> str | None:
    """A dataclass's default factory prints as `<factory>`, which is not Python."""
    return None if value is inspect.Parameter.empty else repr(value).replace("<factory>", "...")


def annotation(hint: Any) -> str | None:
    if hint is inspect.Parameter.empty:
        return None
    return MODULE_PREFIX.sub("", hint if isinstance(hint, str) else inspect.formatannotation(hint))


def docstring(item: Any) -> griffe.Docstring | None:
    return Docstring(text, parser="numpy") if (text := inspect.getdoc(item)) else None
