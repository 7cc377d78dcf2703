"""What synthetic people are called, and what they say of themselves."""

from features.vocabulary import Gender

_NAMES = {
    Gender.woman: """Alice Amira Anaïs Awa Chloé Clara Élise Emma Eva Inès Jade Jeanne Julie Léa
        Leïla Lina Louise Lucie Maëlle Manon Margaux Mei Nina Noémie Pauline Romane Salomé Sarah
        Sofia Yasmine Zoé Agathe""",
    Gender.man: """Adam Antoine Arthur Baptiste Clément Diego Élias Gabriel Hugo Idris Jules Karim
        Léo Louis Lucas Malik Mathis Maxime Minh Nathan Nicolas Noé Omar Paul Quentin Raphaël
        Rémi Samuel Théo Tom Victor Yanis""",
    Gender.nonbinary: "Alex Alix Andréa Camille Charlie Eden Lou Maé Noa Robin Sacha Sam",
}
NAMES = {gender: names.split() for gender, names in _NAMES.items()}

# Most popular first. A person's interests are a bit mask over these.
INTERESTS = (
    "travel", "music", "cinema", "cooking", "hiking", "reading", "coffee", "running",
    "concerts", "wine", "museums", "photography", "dogs", "cats", "football", "yoga",
    "cycling", "dancing", "video games", "climbing", "board games", "theatre", "swimming", "jazz",
    "baking", "skiing", "gardening", "surfing", "languages", "pottery", "chess", "sailing",
)  # fmt: skip

OPENERS = (
    "Architect by day, terrible karaoke by night.",
    "New in town and still getting lost on purpose.",
    "I plan holidays around bakeries.",
    "Nurse, early riser, keeper of eleven house plants.",
    "I will read the museum's every label.",
    "Teacher. Yes, I noticed the typo.",
    "Training for a half marathon, mostly by talking about it.",
    "My sourdough has a name and a schedule.",
    "Happiest on a night train.",
    "I fix bikes and overthink playlists.",
    "Recovering lawyer.",
    "Sunday markets over Saturday clubs.",
)
CLOSERS = (
    "",
    "Looking for someone to split dessert with.",
    "Tell me the last thing that made you laugh.",
    "First round is on me if you pick the place.",
    "Bonus points if you can beat me at Scrabble.",
    "Let's skip the small talk and take a long walk.",
)
BIOS = ("", *(f"{opener} {closer}".strip() for opener in OPENERS for closer in CLOSERS))
