"""The command line: list the workloads, or read one's options and run its parts."""

import ast
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable, Collection
from importlib import import_module
from inspect import Parameter, getdoc, signature
from pathlib import Path
from typing import Any

from benchmarks.report import Report

COMMAND = "python -m benchmarks"
WORKLOADS = {
    path.stem.replace("_", "-"): path
    for path in sorted(Path(__file__).with_name("workloads").glob("[a-z]*.py"))
}
HARMLESS = {"jobs", "out", "shrink", "verbose"}
"""The options that leave a table as it is, so that `--write` allows them."""


def words(text: str) -> list[str]:
    return text.split(",")


def count(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def counts(text: str) -> list[int]:
    return [count(word) for word in words(text)]


def some_of(names: Collection[str]) -> Callable[[str], list[str]]:
    known = {name.lower(): name for name in names}

    def read(text: str) -> list[str]:
        if unknown := [word for word in words(text) if word.lower() not in known]:
            raise ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(names)}")
        return [known[word] for word in words(text.lower())]

    return read


def _add_option(parser: ArgumentParser, option: Parameter) -> None:
    flag, default = "--" + option.name.replace("_", "-"), option.default
    read: Any = count if type(default) is int and default else type(default)
    if default is option.empty:
        parser.add_argument(option.name, type=option.annotation)
    elif default is False:
        parser.add_argument(flag, action="store_true")
    else:
        if isinstance(default, tuple):
            read = counts if isinstance(default[0], int) else some_of(default)
            default = ",".join(map(str, default))
        (read,) = getattr(option.annotation, "__metadata__", [read])
        parser.add_argument(flag, type=read, help=None if default in (None, "") else f"default: {default}")


def run(name: str, arguments: list[str]) -> int:
    workload = import_module(f"benchmarks.workloads.{WORKLOADS[name].stem}")
    parts = {part.__name__: part for part in workload.PARTS}
    options = {key: dict(list(signature(part).parameters.items())[1:]) for key, part in parts.items()}
    described = [f"{key}: {getdoc(part)}" for key, part in parts.items() if part.__doc__]
    parser = ArgumentParser(
        f"{COMMAND} {name}",
        description="\n\n".join([str(getdoc(workload)), *described]),
        formatter_class=RawDescriptionHelpFormatter,
        argument_default=SUPPRESS,
    )
    every_option = {key: option for own in options.values() for key, option in own.items()}
    for option in every_option.values():
        _add_option(parser, option)
    if len(parts) > 1:
        parser.add_argument("--only", type=some_of(parts), help=f"some of the parts {','.join(parts)}")
    parser.add_argument("--write", action="store_true", help="replace the manual's tables")

    given = vars(parser.parse_args(arguments))
    chosen = given.pop("only", parts) if len(parts) > 1 else parts
    report = Report(given.pop("write", False), parser.error)
    for key in given:
        flag = "--" + key.replace("_", "-")
        if not any(key in options[part] for part in chosen):
            parser.error(f"{flag} is not an option of {' or '.join(chosen)}")
        if key not in HARMLESS and every_option[key].default is not Parameter.empty:
            report.narrowed(f"leave out {flag}")

    from mekatwin.runs.storage.manifest import hardware  # Here, so that the list appears at once.

    print(", ".join(f"{key}: {value}" for key, value in hardware().items()))
    for part in chosen:
        parts[part](report, **{key: given[key] for key in given if key in options[part]})
    return report.finish()


def main(arguments: list[str]) -> int:
    listing = "\n".join(
        f"  {name:<20}{str(ast.get_docstring(ast.parse(path.read_bytes()))).splitlines()[0]}"
        for name, path in WORKLOADS.items()
    )
    parser = ArgumentParser(
        COMMAND,
        f"{COMMAND} NAME [options], or NAME --help",
        f"Measure on an otherwise idle machine. The exit code is 1 if a check fails.\n\n{listing}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", choices=WORKLOADS, help=SUPPRESS)
    return run(parser.parse_args(arguments[:1] or ["--help"]).name, arguments[1:])
