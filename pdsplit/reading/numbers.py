"""Numbers as people type them: `" 29.85"`, `"12%"`, `"$1,200"`, `"3,5"`, `"(40)"`."""

import math
import re

_CURRENCIES = "USD EUR GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK BRL MXN ZAR HKD SGD KRW"
_UNIT = rf"(?:[A-Z]{{0,2}}[$€£¥₹₩₽₺₪฿]|{_CURRENCIES.replace(' ', '|')}|kr\.?|zł|%)"
_SIGN = "[-+\u2212]"
_DRESSED = re.compile(
    rf"(?P<sign>{_SIGN}|\()?\s*{_UNIT}?\s*(?P<late>{_SIGN}|\()?"
    rf"(?P<digits>[0-9.,](?:[0-9.,'\u2019 \xa0\u202f]*[0-9.])?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"\)?\s*{_UNIT}?\)?(?P<last>-)?"
)
_PLAIN = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))")
_USUAL = re.compile(
    r"[$€£]?((?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)%?"
)  # a short cut
_MONEY = re.compile(_UNIT.replace("|%", ""))
_ZERO_PADDED = re.compile(r"0[0-9]+")
_LONGEST = 64  # characters; longer text is no number, and need not be searched
_OTHER_MARK = {".": ",", ",": "."}


def _grammar(mark: str) -> re.Pattern[str]:
    """Digits with this decimal mark, grouped in threes, or the Indian way, or not at all."""
    group = f"[{_OTHER_MARK[mark]}'\u2019 \xa0\u202f]"
    whole = (
        rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|[0-9]*"
    )
    return re.compile(rf"({whole})(?:[{mark}]([0-9]*))?")


_GRAMMARS = {mark: _grammar(mark) for mark in _OTHER_MARK}


def parse_number(text: str, mark: str) -> float:
    """The number in a text, or NaN. The decimal `mark` settles only what could go both ways.

    >>> parse_number("$1,200", "."), parse_number("1,200", ","), parse_number("3,5", ".")
    (1200.0, 1.2, 3.5)
    """
    text = text.strip()
    if len(text) > _LONGEST:
        return math.nan
    if (mark == "." or "." not in text) and _PLAIN.fullmatch(text):
        return float(text)
    if mark == "." and (usual := _USUAL.fullmatch(text)):
        return float(usual[1].replace(",", ""))
    if not (dressed := _DRESSED.fullmatch(text)) or text.count("(") != text.count(")"):
        return math.nan
    digits = dressed["digits"]
    parts = _GRAMMARS[mark].fullmatch(digits) or _GRAMMARS[_OTHER_MARK[mark]].fullmatch(digits)
    if not parts or not (parts[1] or parts[2]):
        return math.nan
    whole = "".join(filter(str.isdigit, parts[1]))
    size = float(f"{whole}.{parts[2] or ''}{dressed['power'] or ''}")
    signs = {dressed[group] for group in ("sign", "late", "last")}
    return size if signs <= {None, "+"} else -size


def decimal_mark(texts: list[str]) -> tuple[str, str | None]:
    """The column's decimal mark, and an example if nothing in the column settles it."""
    votes, doubtful = dict.fromkeys(_GRAMMARS, 0), []
    # Only a last separator that is a comma can make a decimal comma, short of "1.200.000".
    contested = any(text.rfind(",") > text.rfind(".") or text.count(".") > 1 for text in texts)
    for text in texts:
        if votes["."] and not contested:
            break
        if ("," in text or "." in text) and (
            dressed := _DRESSED.fullmatch(text.strip()[:_LONGEST])
        ):
            fits = [mark for mark in votes if _GRAMMARS[mark].fullmatch(dressed["digits"])]
            if len(fits) == 1:
                votes[fits[0]] += 1
            elif fits:
                doubtful.append(text.strip())
    example = min(doubtful, default=None)
    if votes[","] > votes["."]:
        # A few decimal commas among many "1,200" may be slips of the hand.
        return ",", example if 2 * votes[","] < len(doubtful) else None
    if votes["."]:
        return ".", None
    if example and _MONEY.search(example):
        # Money has no third decimal, short of a price per litre, which would be in dollars.
        if "," in example:
            return ".", None
        if "$" not in example:
            return ",", example
    return ".", example


def zero_padded(texts: list[str]) -> bool:
    """Whether digits have a leading zero, which makes them codes, unless most have decimals."""
    padded = any(_ZERO_PADDED.fullmatch(text.strip()) for text in texts if "0" in text)
    return padded and 2 * sum("." in text or "," in text for text in texts) <= len(texts)
