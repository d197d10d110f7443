"""Parses amounts, so that "30 s" equals "half a minute" and differs from "30 min"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from console.similarity.stems import fold


@dataclass(frozen=True, slots=True)
class Quantity:
    """`written` is the figure as given, and `value` is in the dimension's base unit."""

    written: float | str
    value: float | str
    dimension: str | None = None

    def equals(self, other: "Quantity") -> bool:
        if self.dimension != other.dimension:
            return self.comparable(other) and self.written == other.written
        if isinstance(self.value, str) or isinstance(other.value, str):
            return self.value == other.value
        # A kilobyte is 1,000 or 1,024 bytes, and a year 12 months or 365 days.
        rough = self.dimension == "size" or (self.dimension == "time" and self.value >= 28 * _DAY)
        converted = not math.isclose(
            self.value * float(other.written), other.value * float(self.written)
        )
        return math.isclose(self.value, other.value, rel_tol=0.05 if rough and converted else 1e-12)

    def comparable(self, other: "Quantity") -> bool:
        return self.dimension == other.dimension or None in (self.dimension, other.dimension)


_DAY = 86_400
_UNIT_WORDS = {
    ("time", 0.001): "ms millisecond milliseconds milisegundos millisekunden мс 毫秒",
    ("time", 1): "s sec secs second seconds segundo segundos sekunde sekunden seconde secondes"
    " сек секунд секунды секунду 秒 秒钟",
    ("time", 60): "m min mins minute minutes minuto minutos minuten мин минут минуты минуту 分钟",
    (
        "time",
        3600,
    ): "h hr hrs hour hours hora horas stunde stunden heure heures час часа часов 小时",
    ("time", _DAY): "d day days día días tag tage tagen jour jours день дня дней сутки 天",
    ("time", 7 * _DAY): "week weeks semana semanas woche wochen semaine semaines неделю недели 周",
    ("time", 30 * _DAY): "month months mes meses monat monate monaten mois месяц месяца месяцев 月",
    ("time", 365 * _DAY): "year years año años jahr jahre jahren ans год года лет 年",
    ("size", 1): "byte bytes",
    ("size", 2**10): "kb kib kilobyte kilobytes ko кб",
    ("size", 2**20): "mb mib megabyte megabytes mo мб",
    ("size", 2**30): "gb gib gigabyte gigabytes гб",
    ("size", 2**40): "tb tib terabyte terabytes тб",
    ("share", 1): "% percent prozent процентов",
    (None, 12): "dozen",
    (None, 100): "hundred",
    (None, 1000): "k thousand mil tausend mille тысяч",
    (None, 10**6): "million millions millones millionen",
}
UNITS = {word: unit for unit, text in _UNIT_WORDS.items() for word in fold(text).split()}

_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez",
    "- eins zwei drei vier fünf sechs sieben acht neun zehn",
    "- - deux trois quatre cinq six sept huit neuf dix",
    "ноль один два три четыре пять шесть семь восемь девять десять",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "veinte treinta cuarenta cincuenta sesenta",
    "zwanzig dreißig vierzig fünfzig sechzig",
    "vingt trente quarante cinquante soixante",
    "двадцать тридцать сорок пятьдесят шестьдесят",
)
_NUMBERS: dict[str, float] = {
    **{word: n for row in _COUNTING for n, word in enumerate(fold(row).split()) if word != "-"},
    **{word: 10 * n for row in _TENS for n, word in enumerate(fold(row).split(), 2)},
    "twice": 2,
    "thrice": 3,
    "zweimal": 2,
    "dreimal": 3,
    "две": 2,
    "дважды": 2,
    "quince": 15,
}
# These count only before a unit: "a minute", but not "a test".
_BEFORE_UNIT: dict[str, float] = {
    **dict.fromkeys(("a", "an", "every", "un", "una", "une", "eine", "einer", "einen", "одну"), 1),
    **dict.fromkeys(("half", "medio", "media", "halbe", "halben", "demi", "半"), 0.5),
}
_BETWEEN = frozenset(("a", "an", "of", "个"))
_HAN_DIGITS = {**{digit: n for n, digit in enumerate("零一二三四五六七八九")}, "两": 2}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
_HAN_COUNTERS = frozenset("个次条位行台份")
_FIGURE = re.compile(r"v?(-?\d+(?:[.,:]\d+)*)([^\W\d]*)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:\.000)+")
_OPENERS = frozenset((*_NUMBERS, *_BEFORE_UNIT, *_HAN_DIGITS, "十", "once"))


def read_quantity(tokens: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    """The amount that starts at index `at` of the folded tokens, and the index after it."""
    token = tokens[at]
    if figure := _FIGURE.fullmatch(token):
        return _from_figure(figure[1], figure[2], tokens, at + 1)
    if token not in _OPENERS:
        return None
    if token == "once":
        closes = at + 1 == len(tokens) or tokens[at + 1] in (".", ",", "a", "per", "and")
        return (Quantity(1, 1), at + 1) if closes else None
    if token in _NUMBERS:
        amount, end = _NUMBERS[token], at + 1
        if amount >= 20 and 0 < (ones := _NUMBERS.get(_at(tokens, end), 0)) < 10:
            amount, end = amount + ones, end + 1
        return _with_unit(amount, tokens, end)
    if token in _BEFORE_UNIT:
        quantity, end = _with_unit(_BEFORE_UNIT[token], tokens, at + 1)
        return (
            (quantity, end) if end > at + 1 and len(tokens[end - 1]) + (token == "半") > 1 else None
        )
    return _from_han(tokens, at)


def _at(tokens: Sequence[str], place: int) -> str:
    return tokens[place] if place < len(tokens) else ""


def _from_figure(digits: str, suffix: str, tokens: Sequence[str], end: int) -> tuple[Quantity, int]:
    plain = re.sub("[.,]", "", digits) if _GROUPED.fullmatch(digits) else digits.replace(",", ".")
    if not suffix and _at(tokens, end) in ("am", "pm"):
        suffix, end = tokens[end], end + 1
    if ":" in plain or suffix in ("am", "pm"):
        return _clock(plain, suffix), end
    # Python 3.10 is not 3.1, and a long figure is an identifier.
    if plain.count(".") > 1 or re.search(r"\.\d+0$", plain) or len(plain) > 15:
        return Quantity(plain, plain), end
    if suffix in UNITS:
        return _with_unit(float(plain), [suffix], 0)[0], end
    return _with_unit(float(plain), tokens, end)


def _clock(digits: str, suffix: str) -> Quantity:
    hour, _, minutes = digits.partition(":")
    if suffix in ("am", "pm") and hour.isdecimal() and len(hour) <= 2:
        hour = str(int(hour) % 12 + 12 * (suffix == "pm"))
    time = f"{hour.zfill(2)}:{minutes or '00'}"
    return Quantity(time, time)


def _from_han(tokens: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    total, digit, end = 0, 0, at
    while (token := _at(tokens, end)) in _HAN_DIGITS or token in _HAN_POWERS:
        if token in _HAN_POWERS:
            total, digit = total + (digit or 1) * _HAN_POWERS[token], 0
        else:
            digit = _HAN_DIGITS[token]
        end += 1
        if end - at > 8:
            return None
    quantity, after = _with_unit(total + digit, tokens, end)
    return (quantity, after) if after > end or _at(tokens, end) in _HAN_COUNTERS else None


def _with_unit(amount: float, tokens: Sequence[str], end: int) -> tuple[Quantity, int]:
    place = end + (_at(tokens, end) in _BETWEEN and (amount < 1 or tokens[end] == "个"))
    if unit := UNITS.get(_at(tokens, place)):
        dimension, factor = unit
        if dimension is None:
            return Quantity(amount * factor, amount * factor), place + 1
        return Quantity(amount, amount * factor, dimension), place + 1
    return Quantity(amount, amount), end
