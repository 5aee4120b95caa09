"""Ways to spell a cell on which languages and libraries are apt to differ."""

import random
import re
from typing import NamedTuple

from polyglot_parity.fuzz.seeds import DECIMAL


class Spelling(NamedTuple):
    pattern: str  # recognises it, whoever wrote it
    forms: tuple[str, ...]  # {t}: the cell's text; {n}: its number; {i}: the whole part, without a sign


PLAIN = re.compile(r"0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,8})\.\d{0,8}[1-9]", re.ASCII)

# The first pattern that fits names a cell.
SPELLINGS = {
    "an empty cell": Spelling(r"", ("",)),
    "a blank cell": Spelling(r'[ \t]+|""', (" ", "\t", '""')),
    "a word for missing": Spelling(
        r"#?n/?a|null|nil|none|[-?.]", ("NA", "N/A", "null", "nil", "None", "-", ".")
    ),
    "NaN": Spelling(r"[-+]?nan", ("nan", "NaN", "-nan")),
    "infinity": Spelling(r"[-+]?inf(inity)?", ("inf", "-inf", "Infinity")),
    "true or false": Spelling(r"true|false", ("True", "False", "true", "FALSE")),
    "hexadecimal": Spelling(r"[-+]?0x[0-9a-f.p]+", ("0x{i:X}", "0x{i:x}")),
    "a binary or octal prefix": Spelling(r"[-+]?0[bo][0-9]+", ("0b{i:b}", "0o{i:o}")),
    "an underscore": Spelling(r"[-+0-9.]*_[0-9._]*", ("{split}", "{n}_")),
    "negative zero": Spelling(r"-0(\.0*)?", ("-0", "-0.0")),
    "a plus sign": Spelling(r"\+[0-9.]+", ("+{n}",)),
    "an odd sign": Spelling(
        r"([-+]{2}|[-+] |\u2212)[0-9.]+|[0-9.]+-", ("--{i}", "+ {i}", "\u2212{i}", "{i}-")
    ),
    "a leading zero": Spelling(r"-?0[0-9]+(\.[0-9]+)?", ("0{i}", "00{i}", "010", "08")),
    "a bare point": Spelling(r"-?([0-9]+\.|\.[0-9]+)(e[-+]?[0-9]+)?", ("{i}.", ".5", "{i}.e0", "{i}0.e-1")),
    "many digits": Spelling(
        r"-?[0-9.]{17,}", ("{i}.1234567890123456789", "9007199254740993", "{i}." + "0" * 45, "1" + "0" * 25)
    ),
    "trailing zeros": Spelling(r"-?[0-9]+\.[0-9]*0", ("{i}.0", "{i}.00")),
    "a huge exponent": Spelling(
        r"-?[0-9.]+e[-+]?[0-9]{3,}", ("1e400", "-1e400", "1e-400", "1e308", "5e-324")
    ),
    "an exponent": Spelling(r"-?[0-9.]+[ed][-+]?[0-9]*", ("{n}e0", "{i}0E-1", "{n}e+00", "{i}e", "{i}d0")),
    "a comma in a number": Spelling(r'"?-?[0-9.]+,[0-9,.]+"?', ('"{i},5"', '"1,000"', '"{i},250"')),
    "a unit": Spelling(
        r"[$\u20ac][0-9.]+|-?[0-9.]+ ?(%|[a-z]{1,5})", ("{n}%", "{n} h", "${i}", "{i}f", "{i}j")
    ),
    "a fraction, time or date": Spelling(
        r"[0-9]+([-/:.][0-9]+){2}|[0-9]+[/:][0-9]+", ("1/2", "{i}:30", "1.2.3")
    ),
    "other digits": Spelling(r"[\d.]*[^\D0-9][\d.]*|.*\u00b2", ("{arabic}", "{wide}", "{i}\u00b2")),
    "an unusual space": Spelling(
        r".*[\u00a0\u2003\u200b\u3000\ufeff].*",
        ("{t}\u00a0", "\u2003{t}", "{t}\u200b", "\u00a0", "\ufeff{t}"),
    ),
    "a line break in a cell": Spelling(r'".*[\r\n].*"', ('"{t}\n"', '"{t}\n{t}"', '"\r\n{t}"')),
    "a control character": Spelling(
        r".*[\0-\x08\v\f\x0e-\x1f\x85].*", ("{t}\0", "\f{t}", "{t}\v", "{t}\x1f")
    ),
    "padding": Spelling(r"[ \t].*|.*[ \t]", (" {t}", "{t} ", "\t{t}", ' "{t}" ')),
    "quotes": Spelling(r'"([^"]|"")*"', ('"{t}"', '"{t}, ""{t}"""', '" {t} "')),
    "a stray quote": Spelling(r'.*".*', ('"{t}', '{t}"', '"{t}"5', '{t}"{t}')),
    "a comment or an escape": Spelling(r"[#='].*|.*\\.*", ("#{t}", "={t}", "'{t}", "{t}\\")),
    "letters beyond ASCII": Spelling(
        r".*[^\0-\x7f].*", ("{t}\u00e9", "\u0130{t}", "{t}\u00df", "\U0001f600")
    ),
    "text": Spelling(r".*", ("abc", "{t}x{t}", "z" * 300)),
}
_PATTERNS = {name: re.compile(s.pattern, re.IGNORECASE | re.DOTALL) for name, s in SPELLINGS.items()}


def spell(rng: random.Random, spelling: str, text: str) -> str:
    number = text if DECIMAL.fullmatch(text) else "1"
    whole = int(abs(float(number)))
    digits = f"{whole:02}"
    return rng.choice(SPELLINGS[spelling].forms).format(
        t=text,
        n=number,
        i=whole,
        split=f"{digits[0]}_{digits[1:]}",
        arabic="".join(chr(0x660 + int(digit)) for digit in str(whole)),
        wide="".join(chr(0xFF10 + int(digit)) for digit in str(whole)),
    )


def spelling_of(cell: str) -> str | None:
    """None for a plain number."""
    if PLAIN.fullmatch(cell):
        return None
    return next(name for name, pattern in _PATTERNS.items() if pattern.fullmatch(cell))


def plain(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")
