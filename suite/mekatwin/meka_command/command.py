"""Running a command line: natively if that prints what MEKA does, and otherwise in Java."""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mekatwin.errors import InputError
from mekatwin.meka_command import NeedsJava
from mekatwin.meka_command.arguments import Arguments
from mekatwin.meka_command.classes import CLASSES, full_name
from mekatwin.meka_command.evaluation import Evaluation, Output
from mekatwin.meka_command.limits import check_arguments
from mekatwin.meka_command.model import Model, is_native_model


def run_command(
    name: str,
    words: Sequence[str],
    engine: str | None = None,
    heap: str | None = None,
    jars: Sequence[Path] = (),
) -> int:
    """Returns the exit code. `engine` is "native" or "meka", to insist on one."""
    if name.startswith("mulan."):
        raise InputError(
            "Mulan has no such command line. Use `mekatwin run --methods`, or MEKA's wrapper meka.MULAN."
        )
    name = full_name(name, CLASSES) or name
    load = ""
    try:
        arguments = Arguments.read(words)
        if not arguments.wants_help:
            arguments.check_files()
            load = arguments.load if arguments.load and is_native_model(Path(arguments.load)) else ""
        if engine == "meka":
            raise NeedsJava("--engine meka asks for it")
        if jars:
            raise NeedsJava("a jar may replace any class")
        output = natively(name, arguments)
    except NeedsJava as reason:
        if load:
            raise InputError(
                f"This command needs Java, since {reason}. But Java cannot read {load}, which the native "
                "twin saved: train the model again with --engine meka."
            ) from None
        if engine == "native":
            raise InputError(f"This command needs Java, since {reason}.") from None
        from mekatwin.meka_command.java import run_in_java

        _say(f"Running MEKA in Java, since {reason}.")
        return run_in_java(name, words, heap, jars)
    _say("Ran the native twin.", *output.notes)
    sys.stdout.write(output.text)
    for path, content in output.files.items():
        _write(path, content)
    return 0


def natively(name: str, arguments: Arguments) -> Output:
    """What the command prints and writes. Raises `NeedsJava` if the twin cannot stand in for MEKA."""
    check_arguments(arguments)
    if not arguments.load:
        model = Model.untrained(name, arguments.classifier_options)
    elif is_native_model(Path(arguments.load)):
        model = Model.load(Path(arguments.load))
    else:
        raise NeedsJava(f"{arguments.load} is not a model of the native twin")
    return Evaluation(model, arguments).run()


def _say(*lines: str) -> None:
    for line in lines:
        print(f"mekatwin: {line}", file=sys.stderr, flush=True)


def _write(path: Path, content: bytes) -> None:
    """A failure leaves an older file as it was."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_bytes(content)
            return
        with TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder, "draft")).write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
