"""Small helps for sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun.removesuffix('s')}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
