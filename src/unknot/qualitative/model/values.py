"""What a bound can hold: a plain number, a date, a year of an era or a length of time. All are exact."""

import math
import numbers
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.core.fixed_point import as_fraction

Exact = int | Fraction

MINUTE, HOUR, DAY = 60, 3600, 86_400
PRESENT = 1950  # from which years BP count
_DAYS_IN_400_YEARS = 146_097

_NUMBER = r"(?:\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30})"
_ISO_DATE = re.compile(
    r"(-?\d{4,12})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d(?:\.\d{1,30})?))?)?)?)?"
    r"(?:(Z)|([+-])(\d\d):(\d\d))?"
)
_ISO_LENGTH = re.compile(
    r"P(?=.)(?:(#)Y)?(?:(#)M)?(?:(#)W)?(?:(#)D)?(?:T(?=.)(?:(#)H)?(?:(#)M)?(?:(#)S)?)?".replace("#", _NUMBER),
    re.IGNORECASE,
)
# In the order of ISO 8601. A lone `m` could be minutes or months.
_UNITS = (
    "year y yr yrs years", "month mo mon mos mons mth mths months", "week w wk wks weeks",
    "day d dy dys days", "hour h hr hrs hours", "minute min mins minutes", "second s sec secs seconds",
)  # fmt: skip
_UNIT_OF = {name: place for place, names in enumerate(_UNITS) for name in names.split()}
_TERM = re.compile(rf"({_NUMBER}) ?([a-z]+)\.?\??,? ?")
_CLOCK_LENGTH = re.compile(r"\+?(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d{1,30})?)$")
_ERA_YEAR = re.compile(r"(AD)?(\d{1,3}(?:,\d{3})+|\d{1,12})(?:CAL)?(BCE?|BP|AD|CE)?")


def exact(number: Any) -> Exact:
    fraction = Fraction(number.replace(",", ".")) if isinstance(number, str) else as_fraction(number)
    return int(fraction) if fraction.denominator == 1 else fraction


def decimal_text(number: Exact) -> str | None:
    """All its digits, if they end."""
    if number.denominator == 1:
        return str(int(number))
    places = next((k for k in range(number.denominator.bit_length()) if 10**k % number.denominator == 0), 0)
    if not places:
        return None
    digits = str(abs(int(number * 10**places))).rjust(places + 1, "0")
    return f"{'-' * (number < 0)}{digits[:-places]}.{digits[-places:]}"


def number_text(number: Exact) -> str:
    return decimal_text(number) or str(number)


def midnight(year: int, month: int = 1, day: int = 1) -> int:
    """Seconds from 1970, for any year. The year 0 is 1 BC, and a 13th month is the next year's first."""
    cycles, within = divmod(year + (month == 13) - 2000, 400)
    days = date(2000 + within, 1 if month == 13 else month, day) - date(1970, 1, 1)
    return DAY * (days.days + cycles * _DAYS_IN_400_YEARS)


def iso_text(seconds: Exact, zone: int | None = None) -> str:
    """A moment in ISO 8601. A midnight with no zone is just its date."""
    days, time = divmod(seconds + (zone or 0), DAY)
    cycles, within = divmod(days, _DAYS_IN_400_YEARS)
    day = date(1970, 1, 1) + timedelta(within)
    year = day.year + 400 * cycles
    text = f"{'-' * (year < 0)}{abs(year):04}-{day.month:02}-{day.day:02}"
    if time or zone is not None:
        second = time % MINUTE
        text += f"T{time // HOUR:02}:{time // MINUTE % 60:02}:{'0' * (second < 10)}{number_text(second)}"
    return text + zone_text(zone)


def zone_text(zone: int | None) -> str:
    if not zone:
        return "" if zone is None else "Z"
    return f"{'+-'[zone < 0]}{abs(zone) // HOUR:02}:{abs(zone) // MINUTE % 60:02}"


@dataclass(frozen=True, slots=True)
class Date:
    """A moment, or a day or other unit in which a point lies somewhere, ends included."""

    first: Exact  # seconds from 1970, in UTC if it has a zone
    last: Exact
    zone: int | None = None  # seconds ahead of UTC
    text: str = field(default="", compare=False)  # for a unit other than a day

    def __str__(self) -> str:
        if self.last - self.first == DAY:
            return iso_text(self.first + (self.zone or 0)) + zone_text(self.zone)
        text = self.text or iso_text(self.first, self.zone)
        return text if self.text or "T" in text else text + "T00:00:00"


@dataclass(frozen=True, slots=True)
class Year:
    """A whole year."""

    number: int  # 0 is 1 BC
    era: str = field(default="BC", compare=False)  # BC, BCE or BP

    def __str__(self) -> str:
        if self.era == "BP" and self.number <= PRESENT:
            return f"{PRESENT - self.number} BP"
        if self.number <= 0:
            return f"{1 - self.number} {self.era}"
        return f"{self.number} CE" if self.era == "BCE" else f"AD {self.number}"


@dataclass(frozen=True, slots=True)
class Length:
    """Months vary in length, and a week has five working days, so both are kept apart."""

    seconds: Exact = 0
    weeks: Exact = 0
    months: Exact = 0

    def __str__(self) -> str:
        is_in_years = self.months % 12 == 0
        name, unit = next(
            (
                one
                for one in (("day", DAY), ("hour", HOUR), ("minute", MINUTE))
                if 100 * self.seconds % one[1] == 0
            ),
            ("second", 1),
        )
        terms = (
            (Fraction(self.months, 12), "year") if is_in_years else (self.months, "month"),
            (self.weeks, "week"),
            (Fraction(self.seconds, unit), name),
        )
        words = [
            f"{number_text(max(count, -count))} {word}{'s' * (abs(count) != 1)}"
            for count, word in terms
            if count
        ]
        return "-" * (min(self.seconds, self.weeks, self.months) < 0) + (" ".join(words) or "0 days")


Value = Exact | Date | Year | Length


def value_text(value: Value) -> str:
    """It reads back as the same value."""
    return number_text(value) if isinstance(value, int | Fraction) else str(value)


def parse_length(text: str) -> Length | None:
    """`3d`, `-2 weeks`, `1 day 4 h`, `PT16H`, or `2 days, 4:30:00` as Python and spreadsheets write it."""
    sign, text = -1 if text[:1] == "-" else 1, text[text[:1] in "+-" :].strip().lower()
    counts: list[Exact] = [0] * len(_UNITS)
    if iso := _ISO_LENGTH.fullmatch(text):
        counts = [exact(count or 0) for count in iso.groups()]
    else:
        clock = _CLOCK_LENGTH.search(text)
        words = text[: clock.start()] if clock else text
        terms = _TERM.findall(words[:200])
        if not text or _TERM.sub("", words[:201]) or any(unit not in _UNIT_OF for _, unit in terms):
            return None
        for count, unit in terms:
            counts[_UNIT_OF[unit]] += exact(count)
        # Python and pandas write an hour less than nothing as `-1 day, 23:00:00`.
        for count, unit in zip(clock.groups() if clock else (), ["hour", "minute", "second"]):
            counts[_UNIT_OF[unit]] += exact(count) * (sign if terms else 1)
    years, months, weeks, days, hours, minutes, seconds = (sign * count for count in counts)
    return Length(days * DAY + hours * HOUR + minutes * MINUTE + seconds, weeks, 12 * years + months)


def parse_year(text: str) -> Year | None:
    """`800 BC`, `800 B.C.E.`, `AD 79` or `2,750 cal BP`."""
    match = _ERA_YEAR.fullmatch(re.sub(r"\s|(?<=[A-Z])\.", "", text[:40].upper()))
    if not match or bool(match[1]) == bool(match[3]):
        return None
    count, era = int(match[2].replace(",", "")), match[1] or match[3]
    if era == "BP":
        return Year(PRESENT - count, era)
    return Year(1 - count if era[0] == "B" else count, "BCE" if "CE" in era else "BC") if count else None


def parse_date(text: str) -> Date | None:
    """A year, month, day or moment, as XML Schema writes them."""
    if not (match := _ISO_DATE.fullmatch(text)):
        return None
    year, (month, day, hour, minute) = int(match[1]), (int(part or 0) for part in match.groups()[1:5])
    zone = 0 if match[7] else None
    if match[8]:
        zone = int(match[8] + "1") * (int(match[9]) * HOUR + int(match[10]) * MINUTE)
    time = hour * HOUR + minute * MINUTE + exact(match[6] or 0)
    if (match[2] and not 1 <= month <= 12) or minute > 59 or time > DAY or abs(zone or 0) >= DAY:
        return None
    with suppress(ValueError):
        first = midnight(year, month or 1, day if match[3] else 1) + time - (zone or 0)
        if match[3]:
            return Date(first, first if match[4] else first + DAY, zone)
        return Date(first, midnight(year, (month or 12) + 1) - (zone or 0), zone, text)
    return None


def _seconds(span: timedelta) -> Exact:
    nanoseconds = 1000 * span.microseconds + getattr(span, "nanoseconds", 0)
    return span.days * DAY + span.seconds + (Fraction(nanoseconds, 10**9) if nanoseconds else 0)


def date_of(moment: date) -> Date:
    """A `date` is its whole day, and a `datetime` one moment."""
    first: Exact = midnight(moment.year, moment.month, moment.day)
    if not isinstance(moment, datetime):
        return Date(first, first + DAY)
    nanoseconds, offset = 1000 * moment.microsecond + getattr(moment, "nanosecond", 0), moment.utcoffset()
    zone = None if offset is None else int(_seconds(offset))
    first += moment.hour * HOUR + moment.minute * MINUTE + moment.second - (zone or 0)
    first += Fraction(nanoseconds, 10**9) if nanoseconds else 0
    return Date(first, first, zone)


def value_of(given: Any) -> Value | None:
    """From Python, NumPy or pandas, or from text as a table has it. None for a missing value."""
    if given is None or type(given) is int or isinstance(given, Date | Year | Length):
        return given
    kind = type(given).__name__
    if kind in ("NAType", "NaTType") or given != given:
        return None
    if kind == "timedelta64":
        unit = given.dtype.name.partition("[")[2][:-1]
        if unit in ("Y", "M"):
            return Length(months=int(given.astype("m8[M]").astype(int)))
        whole = given.astype("m8[s]")
        return Length(exact(int(whole.astype(int)) + Fraction(int((given - whole).astype("m8[ns]")), 10**9)))
    if kind == "Period":
        return Date(date_of(given.start_time).first, date_of((given + 1).start_time).first, None, str(given))
    if isinstance(given, date):
        return date_of(given)
    if isinstance(given, timedelta):
        return Length(_seconds(given))
    if isinstance(given, numbers.Real | Decimal) and not isinstance(given, bool) and math.isfinite(given):
        return exact(given)
    if isinstance(given, str) or kind == "datetime64":
        text = str(given).strip()
        if (
            isinstance(given, str)
            and re.fullmatch(rf"[+-]?{_NUMBER}(?:/[1-9]\d{{0,30}})?", text)
            and "," not in text
        ):
            return exact(text)
        if value := parse_date(text) or parse_length(text) or parse_year(text):
            return value
    raise InputError(f"{quoted(given)} is not a number, a date or a length of time")
