"""Old Japanese spelling (旧字旧仮名), which belongs to an edition more than to its author."""

import re

# Common sequences that give a text's kana spelling away. Old kanji come only with old kana.
OLD = ("ゐ", "ゑ", "やうな", "やうに", "あつた", "かつた", "なつた", "云ふ", "いふ", "思ふ", "せう")
NEW = (
    "ている",
    "ていた",
    "ような",
    "ように",
    "あった",
    "かった",
    "なった",
    "いう",
    "思う",
    "しょう",
)

_OLD, _NEW = (re.compile("|".join(forms)) for forms in (OLD, NEW))


def is_old(text: str) -> bool:
    """Whether old spellings outnumber their modern forms near the start of a text."""
    opening = text[:1000]
    return bool(_OLD.search(opening)) and len(_OLD.findall(opening)) > len(_NEW.findall(opening))
