"""Each module here is a workload. The first line of its docstring lists it, and the whole is its help.

Its `PARTS` are functions that take a `Report`. Their other parameters become the command line: one without a
default is positional, and a tuple of names takes some of those names. `Annotated[type, reader]` gives another
way to read an option's text.
"""
