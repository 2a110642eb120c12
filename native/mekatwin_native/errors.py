"""The refusals that a caller may want to tell from other bad input."""


class NoTwin(ValueError):
    """A class or option of Java's has no native twin. The message names it.

    Examples
    --------
    >>> from mekatwin.native import NoTwin, from_java
    >>> try:
    ...     from_java("meka.BR -W weka.classifiers.rules.JRip")
    ... except NoTwin as refusal:
    ...     print(str(refusal).split(". ")[0])
    weka.classifiers.rules.JRip has no native twin
    """


class TooLarge(ValueError):
    """A fit would pass a stated limit, such as that on the number of models. The message names it.

    Examples
    --------
    >>> from mekatwin.native import CalibratedLabelRanking, TooLarge
    >>> try:
    ...     CalibratedLabelRanking().check(n_labels=3000)
    ... except TooLarge as refusal:
    ...     print(str(refusal).split(", and")[0])
    CalibratedLabelRanking would train 4,501,500 models for 3,000 labels
    """


class NotEnoughMemoryError(MemoryError):
    """A step would take more memory than it may. The message gives the figure, the limit and a remedy.

    It is raised before the memory is allocated. The same call can succeed on a larger machine, or with a
    higher limit in the environment variable `MEKATWIN_MEMORY_GB`.

    Examples
    --------
    >>> from mekatwin.native import NotEnoughMemoryError
    >>> issubclass(NotEnoughMemoryError, MemoryError)
    True
    """
