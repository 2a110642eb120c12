"""A parity check in words and plain tables, the same for a terminal and for a failed test."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mekatwin.measures import TIE_RULES
from mekatwin.parity.outcome import Parity, Tally

LISTED_CELLS = 10


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(parity: Parity) -> str:
    return "\n\n".join(_paragraphs(parity))


def _paragraphs(parity: Parity) -> Iterator[str]:
    tallies = [*parity.methods.items(), *([("all", parity.total)] if len(parity.methods) > 1 else [])]
    datasets = ", ".join(dict.fromkeys(key.dataset for key in parity.pairs))
    sizes = ", ".join(map(str, sorted({key.size for key in parity.pairs})))
    chains = counted(len({(key.fold, key.repeat) for key in parity.pairs}), "chain")
    yield f"{parity.tested} against Java on {datasets}: {chains} of sizes {sizes}"
    yield table(
        [
            ["Cells", "compared", "identical", "different", "no Java answer", "speed ratio"],
            *([name, *_counts(tally)] for name, tally in tallies),
        ]
    )
    yield table(
        [
            ["Largest", "", "log", "ranking", *["" for _ in TIE_RULES[1:]]],
            ["difference", "scores", "loss", f"({TIE_RULES[0]})", *(f"({rule})" for rule in TIE_RULES[1:])],
            *([name, *map(_gap, tally.largest_difference.values())] for name, tally in tallies),
        ]
    )
    if unanswered := parity.with_verdict("no-java-answer"):
        causes = Counter(f"{key.method}: {pair.cause}" for key, pair in unanswered.items())
        yield _listed("Java gave no answer:", [f"{n:,} × {cause}" for cause, n in causes.most_common()])
    if different := parity.with_verdict("different"):
        yield _listed("Different:", [f"{key}: {pair.cause}" for key, pair in different.items()])
    yield _conclusion(parity)


def _counts(tally: Tally) -> list[str]:
    counts = tally.compared, tally.identical, tally.different, tally.no_java_answer
    ratio = tally.speed_ratio
    speed = "-" if ratio is None else f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"
    return [*(f"{count:,}" for count in counts), speed]


def _gap(difference: float | None) -> str:
    return "-" if difference is None else f"{difference:.2g}"


def _listed(heading: str, items: list[str]) -> str:
    more = [f"and {len(items) - LISTED_CELLS:,} more"] if len(items) > LISTED_CELLS else []
    return "\n  ".join([heading, *items[:LISTED_CELLS], *more])


def _conclusion(parity: Parity) -> str:
    total = parity.total
    if total.different:
        return f"FAILED: {total.different:,} of {counted(total.compared, 'compared cell')} differ from Java."
    if parity.uncompared:
        return f"FAILED: nothing could be compared for {', '.join(parity.uncompared)}."
    rest = f" Java did not answer {total.no_java_answer:,} more." if total.no_java_answer else ""
    return f"PASSED: {counted(total.compared, 'cell')} compared, all identical.{rest}"
