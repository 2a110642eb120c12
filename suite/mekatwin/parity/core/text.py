"""A parity check in words and plain tables, the same for a terminal and for a failed test."""

from collections import Counter
from collections.abc import Iterator

from mekatwin.measures import MEASURES, TIE_RULES
from mekatwin.parity.core.pairs import TOLERANCE, Pair, PairKey
from mekatwin.parity.core.result import Parity, VerdictCounts
from mekatwin.parity.core.wording import counted
from mekatwin.terminal import table

LISTED_CELLS = 10


def describe(parity: Parity) -> str:
    return "\n\n".join(_paragraphs(parity))


def _paragraphs(parity: Parity) -> Iterator[str]:
    rows = [*parity.methods.items(), *([("all", parity.total)] if len(parity.methods) > 1 else [])]
    datasets = ", ".join(dict.fromkeys(key.dataset for key in parity.pairs))
    sizes = ", ".join(map(str, sorted({key.size for key in parity.pairs})))
    n_series = len({(key.fold, key.repeat) for key in parity.pairs})
    yield f"{parity.tested} against {parity.reference} on {datasets}: {n_series:,} series of sizes {sizes}"
    if parity.why_twin:
        yield f"{parity.why_twin} Cells on which Java would throw are compared too."
    yield table(
        ["Cells", "compared", "identical", "different", "Java\nunstable", "no Java\nanswer", "speed\nratio"],
        ([name, *_numbers(counts)] for name, counts in rows),
    )
    yield table(
        ["Largest\ndifference", "scores", "log\nloss", *(f"ranking\n({rule})" for rule in TIE_RULES)],
        ([name, *map(_gap, counts.largest_difference.values())] for name, counts in rows),
    )
    loose = [f"{name}: {it.tolerance:g}" for name, it in parity.methods.items() if it.tolerance > TOLERANCE]
    if loose and not (parity.tolerance or parity.margin):
        yield _listed("Judged by their scores alone, and only as closely as Java repeats itself:", loose)
    if unanswered := parity.with_verdict("no-java-answer"):
        causes = Counter(f"{key.method}: {pair.cause}" for key, pair in unanswered.items())
        yield _listed("Java gave no answer:", [f"{n:,} × {cause}" for cause, n in causes.most_common()])
    if unstable := parity.with_verdict("java-unstable"):
        yield _listed("Set apart, as Java differs from itself about as much or more:", _causes(unstable))
    if parity.failures:
        yield _listed("Different:", _causes(parity.failures))
    for finding in parity.findings:
        yield from finding.paragraphs
    yield from _intervals(parity)
    yield _conclusion(parity)


def _causes(pairs: dict[PairKey, Pair]) -> list[str]:
    return [f"{key}: {pair.cause}" for key, pair in pairs.items()]


def _intervals(parity: Parity) -> Iterator[str]:
    for method, dataset in dict.fromkeys((it.method, it.dataset) for it in parity.intervals):
        rows = [
            [
                MEASURES[it.measure].title,
                str(it.size),
                *(f"{x:+.4f}" for x in (it.mean, it.low, it.high)),
                it.verdict,
            ]
            for it in parity.intervals
            if (it.method, it.dataset) == (method, dataset)
        ]
        heading = (
            f"{method} on {dataset}: the port less {parity.reference}, with 90% intervals over the folds"
        )
        rows.sort(key=lambda row: row[0])
        yield f"{heading}\n{table(['', 'size', 'mean', 'from', 'to', ''], rows)}"


def _numbers(counts: VerdictCounts) -> list[str]:
    cells = counts.compared, counts.identical, counts.different, counts.java_unstable, counts.no_java_answer
    ratio = counts.speed_ratio
    speed = "-" if ratio is None else f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"
    return [*(f"{count:,}" for count in cells), speed]


def _gap(difference: float | None) -> str:
    return "-" if difference is None else f"{difference:.2g}"


def _listed(heading: str, items: list[str]) -> str:
    more = [f"and {len(items) - LISTED_CELLS:,} more"] if len(items) > LISTED_CELLS else []
    return "\n  ".join([heading, *items[:LISTED_CELLS], *more])


def _by_scores_alone(parity: Parity) -> bool:
    return parity.tolerance is not None or parity.total.tolerance > TOLERANCE


def _conclusion(parity: Parity) -> str:
    total, compared = parity.total, counted(parity.total.compared, "compared cell")
    verdicts = Counter(interval.verdict for interval in parity.intervals)
    among = f"of {counted(verdicts.total(), 'interval')}"
    rest = f" Java did not answer {total.no_java_answer:,} more." if total.no_java_answer else ""
    if total.java_unstable:
        rest += f" On {total.java_unstable:,} more, Java differs from itself."
    if parity.passed and parity.margin:
        alike = f"equivalent to {parity.reference} within ±{parity.margin:g} at the 5% level"
        return f"PASSED: {alike}, on {compared}.{rest}"
    if parity.passed:
        alike = f"the same scores to {total.tolerance:g}" if _by_scores_alone(parity) else "identical"
        stand_in = " The reference was the twin, not Java." if parity.why_twin else ""
        return f"PASSED: {alike} on all {compared}.{rest}{stand_in}"
    if parity.failures:
        return f"FAILED: different from {parity.reference} on {len(parity.failures):,} of {compared}."
    if parity.uncompared:
        return f"FAILED: nothing could be compared for {', '.join(parity.uncompared)}."
    if beyond := verdicts["beyond the margin"]:
        return f"FAILED: beyond the margin of ±{parity.margin:g} in {beyond:,} {among}."
    return (
        f"FAILED: equivalence within ±{parity.margin:g} is not shown in {verdicts['inconclusive']:,} "
        f"{among}. More repeats narrow them."
    )
