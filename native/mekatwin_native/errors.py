"""The refusals that a caller may want to tell from other bad input."""


class NoTwin(ValueError):
    """A class or option of Java's has no native twin. The message names it."""


class TooLarge(ValueError):
    """A method would train more models than the limit allows."""
