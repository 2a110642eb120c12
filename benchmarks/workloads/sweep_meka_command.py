"""`mekatwin meka` against MEKA's own output, for every twinned class, option and learner.

Each classifier runs on several ways of writing one small dataset: in a split with -predictions, in a
cross-validation, and saved and loaded again. Times are left out of the comparison, and so is the text of a
model that the twin says it does not describe. It fails if anything else differs without a warning.
--only is a regular expression for the classifiers' texts.
"""

import re
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from benchmarks.report import Report
from benchmarks.sweeping import Outcome, sweep
from meka_command.real_meka import MEKA, WEKA, in_meka, in_twin, without_model, write_files
from mekatwin import InputError
from mekatwin.meka_command.classes import CLASSES, full_name
from mekatwin.meka_command.model_text import NOT_DESCRIBED
from support.twins import TEXTS

FILES = ("dense", "named", "sparse", "dense", "last")
KERNEL = WEKA + "functions.supportVector."
LEARNERS = (
    *("trees.J48 -- -U -B -A -L -O -J -M 1", "trees.J48 -- -C .1 -S -doNotMakeSplitPointActualValue"),
    *("trees.RandomTree", "trees.RandomTree -- -K 2 -M 2 -depth 3 -N 2 -B -S 4", "trees.DecisionStump"),
    *(
        "trees.RandomForest -- -I 5",
        "trees.RandomForest -- -I 3 -P 50 -O -print -attribute-importance -depth 2",
    ),
    *("trees.REPTree", "trees.REPTree -- -M 1 -P -I 1 -R -L 3", "rules.ZeroR"),
    *("bayes.NaiveBayes", "bayes.NaiveBayes -- -K -O", "lazy.IBk", "lazy.IBk -- -K 3 -E -I -W 30"),
    *("functions.Logistic", "functions.Logistic -- -R 1 -M 20 -S -num-decimal-places 4"),
    *("functions.SGD -- -E 20", "functions.SGD -- -F 1 -E 9 -N -S 3", "functions.SMO"),
    f"functions.SMO -- -C 2 -M -K '{KERNEL}RBFKernel -G 0.5'",
    f"functions.SMO -- -N 1 -K '{KERNEL}PolyKernel -L -E 2'",
    f"functions.SMO -- -K {KERNEL}NormalizedPolyKernel",
    *("meta.AdaBoostM1", f"meta.AdaBoostM1 -- -Q -I 3 -W {WEKA}trees.J48 -- -M 3"),
    *("meta.Bagging", "meta.Bagging -- -I 3 -represent-copies-using-weights -print"),
)


def classifiers() -> Iterator[tuple[str, str]]:
    """Each class with its options, and a text that --only can match."""
    for texts in TEXTS.values():
        if texts[0].startswith("meka."):
            yield from ((text, "trees.J48") for text in texts)
            if "{command}" in texts[0]:
                yield from (
                    (texts[0], learner) for learner in ("bayes.NaiveBayes", "trees.RandomForest -- -I 3")
                )
    for ensemble, member in product(("BaggingML", "RandomSubspaceML", "HOMER"), ("LC", "MCC", "RAkELd")):
        yield f"meka.{ensemble} -W meka.{member} -- -W {{command}}", "trees.J48"
    for method in "BR", "LC":
        yield from ((f"meka.{method} -W {{command}}", learner) for learner in LEARNERS)


def command_lines(only: str) -> Iterator[str]:
    for text, learner in classifiers():
        text = text.replace("{command}", WEKA + learner).replace("{n_labels}", "6").replace('"', "'")
        text = re.sub(r"(?<![\w.])meka\.[\w.]+", lambda it: full_name(it[0], CLASSES) or it[0], text)
        name, _, options = text.partition(" ")
        if name.startswith(MEKA) and re.search(only, text):
            # MEKA would take ERFH's -T for a test file.
            if "ERFH -T" in text:
                continue
            number = crc32(text.encode())
            split, folds, saved = (f"-t {FILES[(number + it) % len(FILES)]}.arff" for it in range(3))
            yield f"{name} {split} -verbosity 8 -predictions p{number}.arff {options}"
            yield f"{name} {folds} -x 3 -R -verbosity 8 {options}"
            if re.search(r"HOMER |ERFH|CCq", text):  # Java cannot save these.
                continue
            yield f"{name} {saved} -d m{number} -verbosity 5 -threshold PCutL {options}"
            yield f"{name} {saved.replace('-t', '-T')} -l m{number} -verbosity 8 -threshold 0.4"


def of_lines(lines: list[str]) -> Iterator[Outcome]:
    with TemporaryDirectory() as java, TemporaryDirectory() as native:
        write_files(Path(java))
        write_files(Path(native))
        for line, expected in zip(lines, in_meka(lines, Path(java), timeout=1800), strict=True):
            try:
                found, notes = in_twin(line, Path(native))
            except InputError as refusal:
                yield Outcome(
                    "twin", "refused", re.sub(r"-l m\d+: .*", "Its model was left to Java.", str(refusal))
                )
                continue
            if NOT_DESCRIBED in found:
                found, expected = without_model(found), without_model(expected)
            if found == expected:
                yield Outcome("twin", "equal")
            elif "can differ from MEKA" in notes:
                yield Outcome("twin", "different, as it warns, under --engine native")
            else:
                yield Outcome("twin", "different")
                difference = unified_diff(expected.split("\n"), found.split("\n"), n=0, lineterm="")
                print(line, *islice(difference, 2, 8), sep="\n    ")


def compare(report: Report, only: str = "") -> None:
    # In one process, as a line may load the model that the one before it saved.
    outcomes = sweep(report, of_lines, [list(command_lines(only))], 1, ["different"])
    report.table("Command lines", ["outcome", "count"], outcomes.kind.value_counts().items())


PARTS = (compare,)
