# ruff: noqa: RUF001
import sys
import unicodedata

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from infra import text

EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))
INVISIBLE = regex.findall(
    r"[\p{Default_Ignorable_Code_Point}&&\p{Assigned}]", EVERY_CHARACTER, regex.V1
)
PUNCTUATION = regex.findall(r"\p{Punctuation}", EVERY_CHARACTER)
PERSIAN = "علی\u200cرضا"
FAMILY = "👨\u200d👩\u200d👧"
RAINBOW_FLAG = "🏳\ufe0f\u200d🌈"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
TRICKY = st.text(
    st.sampled_from([*"aİßΣς'’´ -\n\x1b\u200b\u200c\u200d\u202e\u0301\ufe0f❤👩1\u20e3یر"])
    | st.characters(),
    max_size=12,
)


def test_nothing_invisible_counts_as_something_to_see():
    for nothing in [*INVISIBLE, "\u2800", "\x1b", "\u3000", "\u0301", "\uffff"]:
        assert text.is_blank(f" {nothing}")
        assert text.one_line(nothing) == text.label(nothing) == ""


@pytest.mark.parametrize(
    "kept", [PERSIAN, FAMILY, RAINBOW_FLAG, SCOTLAND, "ශ්\u200dරී", "χορός", "1️⃣"]
)
def test_characters_that_shape_a_word_or_an_emoji_stay(kept):
    assert text.one_line(kept) == text.paragraphs(kept) == text.label(kept) == kept


@given(TRICKY)
@example("a\u202eb\u2028c\x1b[2J\x85d\u2067\u200f")
def test_a_line_cannot_act_on_the_text_around_it(name):
    line = text.one_line(name)
    assert not regex.search(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]", line)
    assert text.one_line(line) == line


def test_paragraphs_keep_their_lines_and_lose_their_overrides():
    assert text.paragraphs("one\n\ttwo\u202e\x1b!\u200f") == "one\n\ttwo!\u200f"


@pytest.mark.parametrize(
    "spellings",
    [
        ["fussball", "Fußball", "FUSSBALL", "FUẞBALL", "fuss\u00adball", "ｆｕｓｓ\u200dball"],
        ["rock 'n' roll", "Rock ‘n’ Roll", " rock  ´n` roll", "rock ʼnʼ\nroll"],
        ["sci-fi", "Sci–Fi", "sci‑fi"],
        ["istanbul", "İstanbul"],
        ["χορός", "ΧΟΡΌΣ"],
        ["❤\ufe0f", "❤", "❤\ufe0e"],
    ],
)
def test_a_label_has_one_spelling(spellings):
    assert set(map(text.label, spellings)) == {spellings[0]}


@given(TRICKY)
@example("\N{BLACK-LETTER CAPITAL H}İKING  Ⅻ ŉ")
def test_a_label_is_spelt_once_and_for_all(name):
    once = text.label(name)
    assert text.label(once) == once == text.label(unicodedata.normalize("NFD", name))


def test_no_invisible_character_or_punctuation_hides_a_term():
    for hidden in INVISIBLE:
        assert text.mentions(f"money{hidden}gram", ["moneygram"]), ascii(hidden)
    for gap in INVISIBLE + PUNCTUATION:
        assert text.mentions(f"{gap}western{gap}union{gap}", ["western union"]), ascii(gap)


@pytest.mark.parametrize(
    ("term", "found", "innocent"),
    [
        ("đụ", "ĐỤ!", "đủ"),
        ("đĩ", "con đĩ", "đi"),
        ("chuyển tiền", "chuyen tien", "chuyện tiền"),
        ("cash", "c\u0336a\u0e49sh💸", "cash\u00admere"),
        ("cash", "ᴄᴀ🆂🅗", "ᴄᴀ🆂🅗ᴇᴡ"),
        ("hell", "h.e.l.l", "he’ll"),
        ("western union", "\u202enoinu nretsew", "noinu nretsew"),
        ("western union", "western 💸 union2", "western reunion"),
        ("कम", "बहुत कम।", "काम कमी"),
        ("カス", "ｶｽだ", "ガス カズ"),
        ("바보", "바보야", "바복"),
        ("مال", "مـَال؟", "جمال"),
    ],
)
def test_a_term_is_told_from_the_words_near_it(term, found, innocent):
    assert text.mentions(found, [term])
    assert not text.mentions(innocent, [term])


def test_copies_that_differ_only_in_a_code_have_one_gist():
    pitch = "See my private photos at example.com"
    endings = ["", " 17", " ٤٢", " x9f3", "/anna", "?ref=b", " 🌹", "\u200b\u3164", " ②"]
    assert {text.gist(pitch + ending) for ending in endings} == {text.gist(pitch)}
    assert text.gist(pitch) != text.gist(pitch.replace("private", "holiday"))
