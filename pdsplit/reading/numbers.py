"""Numbers as people type them: `" 29.85"`, `"12%"`, `"$1,200"`, `"3,5"`, `"(40)"`, `"22 kg"`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

_CODES = (
    "AED ARS AUD BRL CAD CLP CNY COP CZK DKK EGP HKD HUF IDR ILS INR JPY KES KRW MXN MYR NGN NOK "
    "NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH VND ZAR"
).replace(" ", "|")
_MONEY = (
    rf"(?:[A-Z]{{0,2}}[$£¥฿\u20a0-\u20c0\uffe5円元원]|(?i:USD|EUR|GBP|CHF)|(?:{_CODES})(?![0-9]+$)"
    r"|(?:Rs|Rp|Fr|kr)\.?|zł|Kč|Ft|lei|RM?(?=\s)|RM(?=.*[.,]))"
)
_SIGN = "[-+\u2212\u2013]"
_SPACERS = "'\u2019 \xa0\u2009\u202f"
_WRAPPING = "'\"=\u200b\u200e\u200f\ufeff"  # spreadsheets' quotes, and marks that do not show
_DRESSED = re.compile(
    rf"(?P<sign>{_SIGN}|\()?\s*(?P<before>{_MONEY}|%)?\s*(?P<late>{_SIGN}|\()?"
    rf"(?P<digits>[0-9.,](?:[0-9.,{_SPACERS}]*?[0-9.])??)(?:[.,/]--?)?(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?P<size>[kKMB]|bn)?\)?\s*(?P<after>{_MONEY}|%)?\)?(?P<last>-)?"
)
_PLAIN = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))")
_USUAL = re.compile(r"[$€£]?((?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)%?")
_ACCOUNTING_ZERO = re.compile(rf"{_MONEY}\s*-|-\s*{_MONEY}")
_QUANTITY = re.compile(r"(.*[0-9])\s?((?:[^\W\d_]|[°/²³]){1,12})\.?")
_NOT_ZERO = re.compile("[1-9]")
_ZERO_PADDED = re.compile(r"0[0-9]+")
_LONGEST = 64  # characters; longer text is no number, and need not be searched
_OTHER_MARK = {".": ",", ",": "."}
_WITNESSES = 3  # different values, that show a habit beyond doubt
_NINES = {float(sign * (10**digits - 1)) for digits in range(1, 16) for sign in (1, -1)}
_POWERS = {None: "", "k": "e3", "K": "e3", "M": "e6", "B": "e9", "bn": "e9"}


def _grammar(mark: str) -> re.Pattern[str]:
    """Digits with this decimal mark, grouped in threes, or the Indian way, or not at all."""
    threes = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACERS}][0-9]{{3}})+"
    indian = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    return re.compile(rf"({threes}|{indian}|[0-9]*)(?:[{mark}]([0-9]*))?")


_GRAMMARS = {mark: _grammar(mark) for mark in _OTHER_MARK}


def parse_number(text: str, mark: str) -> float:
    """The number in a text, or NaN. The decimal `mark` settles only what could go both ways.

    >>> parse_number("$1,200", "."), parse_number("1,200", ","), parse_number("3,5", ".")
    (1200.0, 1.2, 3.5)
    """
    text = text.strip()
    if len(text) > _LONGEST:
        return math.nan
    if mark == "." and (usual := _USUAL.fullmatch(text)):  # a short cut
        return float(usual[1].replace(",", ""))
    if (mark == "." or "." not in text) and _PLAIN.fullmatch(text):
        return float(text)
    if not (dressed := _dressed(text)):
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else math.nan
    digits = dressed["digits"]
    parts = _GRAMMARS[mark].fullmatch(digits) or _GRAMMARS[_OTHER_MARK[mark]].fullmatch(digits)
    if not parts or not (parts[1] or parts[2]):
        return math.nan
    whole = "".join(filter(str.isdigit, parts[1]))
    size = float(f"{whole}.{parts[2] or ''}{dressed['power'] or _POWERS[dressed['size']]}")
    signs = {dressed[group] for group in ("sign", "late", "last")}
    return size if signs <= {None, "+"} else -size


def _dressed(text: str) -> re.Match[str] | None:
    """The parts of a number with its signs and symbols."""
    found = _DRESSED.fullmatch(text.strip()[: _LONGEST + 1].strip(_WRAPPING))
    if not found or text.count("(") != text.count(")"):
        return None
    grade = found["last"] and len(found[0]) == 2  # 2- is a school's mark, and 20- a ledger's debit
    letter = found["size"] and not (found["before"] or found["after"])  # 12B is a seat
    return None if grade or letter else found


def symbols_of(texts: Iterable[str]) -> set[str]:
    """The currency and percent signs that numbers have, where "" is none. Zero needs no sign."""
    numbers = filter(None, (_dressed(text) for text in texts if _NOT_ZERO.search(text)))
    return {number["before"] or number["after"] or "" for number in numbers}


def split_unit(text: str) -> tuple[str, str]:
    """A quantity's number and its unit, in one spelling; or else the text and no unit.

    >>> split_unit("22.5 KG"), split_unit("3 years"), split_unit("refused")
    (('22.5', 'kg'), ('3', 'year'), ('refused', ''))
    """
    if len(text) > _LONGEST or not (quantity := _QUANTITY.fullmatch(text.strip())):
        return text, ""
    unit = quantity[2].lower()
    if len(unit) == 1 and unit not in "gmsl°" and " " not in text.strip():  # 12A is a seat
        return text, ""
    return quantity[1], unit.removesuffix("s") if len(unit) > 2 else unit


def mark_votes(texts: Mapping[str, int]) -> tuple[Counter[str], Counter[str]]:
    """Of texts that each occur so often: how many fit one decimal mark only, and which fit both."""
    votes, doubtful = Counter[str](), Counter[str]()
    for text, count in texts.items():
        if ("," in text or "." in text) and (dressed := _dressed(split_unit(text)[0])):
            fits = [mark for mark in _GRAMMARS if _GRAMMARS[mark].fullmatch(dressed["digits"])]
            if len(fits) == 1:
                votes[fits[0]] += count
            elif fits and not dressed["digits"].isdigit():
                doubtful[text] = count
    return votes, doubtful


def decimal_mark(texts: Mapping[str, int]) -> tuple[str, list[str]]:
    """The texts' decimal mark, and those of them that leave it in doubt."""
    votes, doubtful = mark_votes(texts)

    def shown(witnesses: int) -> bool:
        """One odd cell must not change how thousands of others are read."""
        return witnesses > 0 and (witnesses >= _WITNESSES or 10 * witnesses >= doubtful.total())

    if votes[","] > votes["."] and shown(votes[","]):
        # A few decimal commas among many "1,200" may be slips of the hand.
        return ",", list(doubtful) if 2 * votes[","] < doubtful.total() else []
    if shown(votes["."]) or not doubtful:
        return ".", []
    # Money has no third decimal, short of a price per litre, which would be in dollars.
    signs = {text: "".join(symbols_of([text]) - {"%"}) for text in doubtful}
    if 2 * sum(doubtful[text] for text in doubtful if "," in text) >= doubtful.total():
        return ".", [] if any(signs.values()) else list(doubtful)
    money = sum(doubtful[text] for text, sign in signs.items() if sign and "$" not in sign)
    # Whoever writes 1.200 for 1.2 also writes 950.000, so beside 950 the point marks thousands.
    hundreds = sum(count for text, count in texts.items() if len(text) == 3 and text.isdigit())
    padded = any(text.endswith("0") for text in doubtful)
    return "," if (padded and shown(hundreds)) or shown(money) else ".", list(doubtful)


def zero_padded(texts: Mapping[str, int]) -> bool:
    """Whether leading zeros make these codes. Beside decimals, or as a rare slip, they do not."""
    bare = {text: text.strip().strip(_WRAPPING) for text in texts}
    padded = [text for text in texts if _ZERO_PADDED.fullmatch(bare[text])]
    decimals = sum(texts[text] for text in texts if "." in text or "," in text)
    rare = 50 * sum(texts[text] for text in padded) <= sum(texts.values())
    slip = rare and all(len(bare[text]) <= 2 for text in padded)
    return not slip and 2 * decimals <= sum(texts.values())


def is_customary_code(value: float) -> bool:
    """Whether a number is one that people write for "unknown": -1, or all nines."""
    return value in _NINES or value == -1
