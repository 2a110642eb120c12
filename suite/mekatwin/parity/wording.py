"""Counts in words."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun.removesuffix('s')}{'' if count == 1 else 's'}"
