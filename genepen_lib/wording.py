"""Numbers and lists as the reports and figures write them."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """``no genes``, ``1 gene`` or ``1,200 genes``."""
    return f"{f'{number:,}' if number else 'no'} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object]) -> str:
    """``a``, ``a and b`` or ``a, b and c``."""
    names = [str(item) for item in items]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 2 else names)


def p_text(p_value: float) -> str:
    """``p = 0.03`` or ``p < 0.001``, kept on one line."""
    text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    return text.replace(" ", "\N{NO-BREAK SPACE}")
