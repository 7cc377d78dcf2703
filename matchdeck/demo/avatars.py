"""A drawn portrait for each synthetic person, the same every time."""

from random import Random

from features.vocabulary import Gender

SKINS = ("#fbd9c0", "#f3c6a5", "#e5ab83", "#cf9166", "#a96e4a", "#8f5a3e")  # lightest first
HAIR = ("#241a1f", "#35241f", "#573426", "#7d482b", "#b5582b", "#d9a554")  # darkest first
CLOTHES = ("#27304f", "#fff6ea", "#c9424f", "#1f6f6b", "#f0b23e", "#5b4b9a", "#22222b")
SKIES = (
    ("#ffd3a8", "#ff8f8f"), ("#bfe9e0", "#62b6b7"), ("#ddd0ff", "#9a8cf0"),
    ("#ffe9a8", "#f7ae5b"), ("#ffd0e1", "#ef7fa8"), ("#c6e2ff", "#76a5ee"),
    ("#dff0bd", "#86c08a"),
)  # fmt: skip

# A hairstyle is the path behind the head and the path in front of it.
_PARTED = (
    "M118 222C106 140 150 108 204 110C262 110 296 150 282 222C268 196 236 182 218 152"
    "C196 186 146 190 118 222Z"
)
_FRINGE = "M117 225C104 140 146 108 200 108S296 140 283 225L270 186Q200 168 130 186Z"
_CROP = "M122 226C108 150 146 116 200 116S292 150 278 226L266 180Q200 150 134 180Z"
_QUIFF = (
    "M122 226C104 170 116 128 150 120C172 84 262 88 266 128"
    "C292 140 290 184 278 226L266 176C226 182 176 176 152 160Q130 180 122 226Z"
)
LONG = "M104 210C100 70 300 70 296 210C296 280 322 330 304 390H96C78 330 104 280 104 210Z", _PARTED
BOB = "M100 215C96 70 304 70 300 215L306 300Q304 326 270 326H130Q96 326 94 300Z", _FRINGE
BUN = "M158 96a42 40 0 1 1 84 0a42 40 0 1 1 -84 0Z", _PARTED
CURLS = (
    "M112 276a40 40 0 0 1 -22 -68a42 42 0 0 1 20 -70a46 46 0 0 1 56 -44a48 48 0 0 1 68 0"
    "a46 46 0 0 1 56 44a42 42 0 0 1 20 70a40 40 0 0 1 -22 68Z",
    _CROP,
)
STYLES = {
    Gender.woman: (LONG, LONG, BOB, BUN, CURLS),
    Gender.man: (("", _CROP), ("", _QUIFF), ("", _QUIFF), ("", _PARTED)),
    Gender.nonbinary: (BOB, BUN, CURLS, ("", _QUIFF)),
}
BEARD = (
    "M123 232C124 300 160 326 200 326S276 300 277 232C268 262 254 268 240 262"
    "Q200 246 160 262C146 268 132 262 123 232Z"
)
GLASSES = (
    '<g fill="#fff" fill-opacity=".15" stroke="#2b2230" stroke-width="4">'
    '<circle cx="168" cy="222" r="23"/><circle cx="232" cy="222" r="23"/>'
    '<path d="M191 219q9 -6 18 0"/></g>'
)
EARRINGS = (
    '<g fill="none" stroke="#ffd166" stroke-width="4">'
    '<circle cx="122" cy="256" r="11"/><circle cx="278" cy="256" r="11"/></g>'
)
MOUTHS = (
    '<path d="M178 272q22 5 44 0q-4 21 -22 21t-22 -21Z" fill="#fff"/>',
    '<path d="M181 275q19 17 38 0" fill="none" stroke="#a8404c" stroke-width="5"/>',
)


def portrait(person: int, gender: Gender) -> str:
    """An SVG image, 4 by 5."""
    random = Random(person)
    tone = random.randrange(len(SKINS))
    skin, hair = SKINS[tone], random.choice(HAIR[: max(2, len(HAIR) - tone * tone // 2)])
    clothes = random.choice(CLOTHES)
    (top, bottom), (behind, in_front) = random.choice(SKIES), random.choice(STYLES[gender])
    beard = BEARD if gender == Gender.man and random.random() < 0.45 else ""
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 500" stroke-linecap="round">
<linearGradient id="sky" x2=".4" y2="1">
<stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/></linearGradient>
<rect width="400" height="500" fill="url(#sky)"/>
<g fill="#fff" opacity=".2"><circle cx="200" cy="230" r="172"/>
<circle cx="{random.choice((30, 370))}" cy="{random.randint(20, 90)}" r="56"/></g>
<path d="{behind}" fill="{hair}"/>
<path d="M44 500C44 392 104 356 200 356S356 392 356 500Z" fill="{clothes}"/>
<path d="M170 290h60v58q4 10 14 13q-44 56 -88 0q10 -3 14 -13Z" fill="{skin}"/>
<path d="M170 300h60v22q-30 24 -60 6Z" opacity=".13"/>
<g transform="rotate({random.randint(-5, 5)} 200 310)">
<g fill="{skin}"><circle cx="123" cy="232" r="15"/><circle cx="277" cy="232" r="15"/>
<path d="M123 205C123 105 277 105 277 205V232C277 340 123 340 123 232Z"/></g>
<g fill="#ff6b6b" opacity=".2"><circle cx="152" cy="254" r="14"/>
<circle cx="248" cy="254" r="14"/></g>
<path d="{beard}{in_front}" fill="{hair}"/>
<path d="M154 201q13 -8 27 -2M246 201q-13 -8 -27 -2" fill="none" stroke="{hair}" stroke-width="5"/>
<g fill="#2b2230"><ellipse cx="168" cy="223" rx="6" ry="7.5"/>
<ellipse cx="232" cy="223" rx="6" ry="7.5"/></g>
<path d="M192 248q8 7 16 0" fill="none" stroke="#000" opacity=".22" stroke-width="4"/>
{MOUTHS[0] if beard else random.choice(MOUTHS)}{GLASSES * (random.random() < 0.25)}
{EARRINGS * (gender != Gender.man and random.random() < 0.5)}
</g></svg>"""
