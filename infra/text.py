"""Users' text: what shows, what may be shown to others, and which spellings are the same.

Every class of characters here is one of Unicode's own properties, as `regex` knows them.
"""

import hashlib
import unicodedata
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from typing import Literal

import regex


def _pattern(source: str) -> regex.Pattern[str]:
    """Version 1 has set operations: `--` is "without" and `&&` is "and"."""
    return regex.compile(source, regex.VERSION1)


# Unicode has no property for the few symbols that are drawn as an empty space.
_EMPTY_SYMBOL = (
    r"[\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}\N{OBJECT REPLACEMENT CHARACTER}]"
)
_INVISIBLE = (
    r"[\p{Default_Ignorable_Code_Point}\p{Format}\p{Control}\p{Noncharacter_Code_Point}"
    rf"\p{{Surrogate}}{_EMPTY_SYMBOL}--\p{{White_Space}}]"
)
_APOSTROPHE = (
    r"[[\p{Quotation_Mark}&&[\p{Word_Break=Single_Quote}\p{Word_Break=MidNumLet}]]"
    r"\N{MODIFIER LETTER APOSTROPHE}\N{SINGLE HIGH-REVERSED-9 QUOTATION MARK}"
    r"\N{GRAVE ACCENT}\N{ACUTE ACCENT}\N{PRIME}]"  # which people type for want of one
)

# ==== Showing text to others ====

_VISIBLE = _pattern(rf"[^\p{{White_Space}}\p{{Mark}}{_INVISIBLE}]")
_LINE_BREAKS = _pattern(r"[\p{White_Space}--\p{Space_Separator}]+")
# What acts on a terminal, or on the text around it. The marks that only lean left or right stay.
_CONTROL = _pattern(
    r"\p{Surrogate}|[\p{Control}\p{Bidi_Control}[\p{Format}&&\p{Deprecated}]"
    r"--[\t\n\r\p{Bidi_Class=L}\p{Bidi_Class=R}\p{Bidi_Class=AL}]]"
)
_DIRECTION_MARK = _pattern(r"\p{Bidi_Control}")


def is_blank(text: str) -> bool:
    """Whether there is nothing to see."""
    return not _VISIBLE.search(text)


def paragraphs(text: str) -> str:
    """Without terminal codes and direction overrides. It comes out empty if nothing shows."""
    return "" if is_blank(text) else _CONTROL.sub("", text)


def one_line(text: str) -> str:
    """As `paragraphs`, for text such as a name, which is set within a line of other text."""
    return _DIRECTION_MARK.sub("", paragraphs(_LINE_BREAKS.sub(" ", text))).strip()


# ==== One spelling for a label ====

_TAG = r"[\p{Emoji_Component}&&\p{Format}--\p{Join_Control}]"
_EMOJI = r"\p{Extended_Pictographic}"
_SHAPES_ITS_NEIGHBOURS = "|".join(
    [
        rf"(?<={_EMOJI}[\p{{Emoji_Modifier}}\ufe0f]?)\u200d(?={_EMOJI})",  # joined emoji
        rf"(?<=\N{{WAVING BLACK FLAG}}){_TAG}+",  # the flag of a region
        r"(?<=\p{Canonical_Combining_Class=Virama})\p{Join_Control}",  # as in Sinhala
        r"(?<=\p{Joining_Type=D}\p{Mark}*)\u200c(?=[\p{Joining_Type=D}\p{Joining_Type=R}])",
    ]
)
_RESPELLINGS = [
    (_pattern(source), replacement)
    for source, replacement in {
        rf"({_SHAPES_ITS_NEIGHBOURS})|{_INVISIBLE}": r"\1",
        _APOSTROPHE: "'",
        rf"[\p{{Quotation_Mark}}--{_APOSTROPHE}]": '"',
        r"\p{Dash}": "-",
        r"(?<=\p{Soft_Dotted})\N{COMBINING DOT ABOVE}": "",  # left by folding a Turkish İ
    }.items()
]
_NEEDS_EMOJI_STYLE = _pattern(
    rf"[{_EMOJI}&&\p{{Emoji}}--\p{{Emoji_Presentation}}](?!\p{{Emoji_Modifier}})"
    r"|[\d#*](?=\N{COMBINING ENCLOSING KEYCAP})"
)


@lru_cache(maxsize=10_000)  # most people have the same few
def label(text: str) -> str:
    """One spelling, still fit to show, for " FUSSBALL" and "Fußball". Empty if nothing shows."""
    while (simpler := _respell(text)) != text:  # one change can make way for another
        text = simpler
    if is_blank(text):
        return ""
    # Folding leaves no final sigma, and `lower` knows where one belongs.
    text = text.replace("\N{GREEK SMALL LETTER SIGMA}", "\N{GREEK CAPITAL LETTER SIGMA}").lower()
    return _NEEDS_EMOJI_STYLE.sub("\\g<0>\ufe0f", text)


def _respell(text: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return " ".join(_fold(text, "NFKC").split())


def _fold(text: str, form: Literal["NFKC", "NFKD"]) -> str:
    """Without case and styled letters."""
    return unicodedata.normalize(form, unicodedata.normalize("NFKD", text).casefold())


# ==== Seeing through disguises ====

_SYMBOL = rf"[\p{{Other_Symbol}}\p{{Currency_Symbol}}{_EMOJI}--[\p{{ASCII}}{_EMPTY_SYMBOL}]]"
_UNSPACED = (  # of scripts in which a space does not end each word
    r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}"
    r"\p{Han}\p{Script_Extensions=Hiragana}\p{Script_Extensions=Katakana}\p{Hangul}]"
)
_SPACED_LETTER = rf"[\p{{Letter}}--{_UNSPACED}]"
# A mark that a word can do without. That leaves out Hindi's vowel signs and kana's voicing.
_ACCENT = (
    r"(?:(?<=[\p{Cased}\d])\p{Mark}+"
    r"|[\p{Mark}&&[\p{Script=Inherited}\p{Hebrew}\p{Arabic}]"
    r"--\p{Canonical_Combining_Class=Kana_Voicing}])"
)
_DECORATION = _pattern(
    rf"[{_INVISIBLE}&&[\p{{Word_Break=Format}}\p{{Word_Break=Extend}}\p{{Word_Break=ZWJ}}]]"
    r"|[\p{Enclosing_Mark}\p{Canonical_Combining_Class=Overlay}\N{ARABIC TATWEEL}]"
)
_PUNCTUATION = rf"[[^\p{{Letter}}\p{{Number}}\p{{Mark}}{_SYMBOL}]{_INVISIBLE}{_APOSTROPHE}]"
# A run of spaces and punctuation. A lone space is skipped, since it is as it should be.
_GAP = _pattern(
    rf"(?! [\p{{Letter}}--{_INVISIBLE}--{_APOSTROPHE}]){_PUNCTUATION}[{_PUNCTUATION}\p{{Mark}}]*"
)
# Small capitals and letters on a dark ground have no decomposition, but their names say the letter.
_STYLED_LETTER = _pattern(r"[[\p{Latin}\p{Other_Symbol}]&&\p{Alphabetic}--\p{ASCII}]")
_LETTER_IN_NAME = _pattern(r"LATIN (?:LETTER SMALL CAPITAL|CAPITAL LETTER) (\w)$")
_ENDS_A_WORD = _pattern(rf"\s|{_APOSTROPHE}")
_ACCENTS = _pattern(_ACCENT)
_NOT_A_LETTER = _pattern(r"[^\p{Letter}\p{Number}]+")
_CHARACTER = _pattern(rf"([ -]?)(.)({_ACCENT}*)")
_RIGHT_TO_LEFT_OVERRIDE = _pattern(r"\p{Bidi_Class=RLO}")
_LINK_PATH = _pattern(r"(?<=\w\.\w{2,24})[/?#]\S*")
_IN_A_WORD = rf"[{_SPACED_LETTER}\p{{Number}}]"
_WORD_WITH_A_DIGIT = _pattern(rf"(?<!{_IN_A_WORD}){_SPACED_LETTER}*+\p{{Number}}{_IN_A_WORD}*")

# Up to this many letters, leaving an accent off is likely to make another word.
SHORT_TERM = 5


@lru_cache(maxsize=1)  # the policy asks several times about each message
def plain(text: str) -> str:
    """The words without case, accents, styled letters, invisible characters and punctuation."""
    return _ACCENTS.sub("", _undisguised(text)).replace("-", " ").strip()


def gist(text: str) -> bytes:
    """A hash that copies of a text share, even if each has its own number, code or emoji."""
    words = plain(_LINK_PATH.sub("", text))
    wording = _WORD_WITH_A_DIGIT.sub("", words)
    return hashlib.blake2b((_letters(wording) or words).encode(), digest_size=8).digest()


def mentions(text: str, terms: Collection[str]) -> bool:
    """Whether any of the terms is in the text, as whole words."""
    if not terms:
        return False
    readings = [text, text[::-1]] if _RIGHT_TO_LEFT_OVERRIDE.search(text) else [text]
    for reading in map(_undisguised, readings):
        letters = _letters(reading)
        for term in map(_term, terms):
            if term.spelling and term.letters in letters and term.pattern.search(reading):
                return True
    return False


@lru_cache(maxsize=1)
def _undisguised(text: str) -> str:
    """Accents stay. A gap becomes a space, or a hyphen if it could lie within a word."""
    bare = _STYLED_LETTER.sub(_unstyled, _DECORATION.sub("", _fold(text, "NFKD")))
    return _GAP.sub(lambda gap: " " if _ENDS_A_WORD.search(gap[0]) else "-", bare)


def _unstyled(letter: regex.Match[str]) -> str:
    named = _LETTER_IN_NAME.search(unicodedata.name(letter[0], ""))
    return named[1].lower() if named else letter[0]


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


class _Term:
    """A letter written bare matches with any accent, and one with an accent with no other."""

    def __init__(self, term: str) -> None:
        self.spelling = _undisguised(term).strip(" -")
        self.letters = _letters(self.spelling)

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        parts: list[str] = []
        for gap, character, accents in _CHARACTER.findall(self.spelling):
            if parts:
                emoji = _SYMBOL if _letters(character) else ""
                parts.append(rf"[\-{' ' if gap else ''}{emoji}]{{0,20}}+")
            parts.append(regex.escape(character) + self._accents(accents))
        edge = rf"(?!(?={_SPACED_LETTER})(?<={_SPACED_LETTER}\p{{Mark}}*)|(?<=\d)\d)"
        whole_syllable = r"(?![\p{Mark}\p{Hangul_Syllable_Type=V}\p{Hangul_Syllable_Type=T}])"
        return _pattern(edge + "".join(parts) + whole_syllable + edge)

    def _accents(self, written: str) -> str:
        if not written:
            return f"{_ACCENT}*+"
        return written if len(self.letters) <= SHORT_TERM else f"(?:{written})?"


_term = cache(_Term)
