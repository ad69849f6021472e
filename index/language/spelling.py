"""Old Japanese spelling (旧字旧仮名), which belongs to an edition more than to its author."""

import functools
import re

from kakite.index.language.text import Rewritten

# Common sequences that give a text's kana spelling away. Old kanji come only with old kana.
_OLD_FORMS = (
    "ゐ",
    "ゑ",
    "やうな",
    "やうに",
    "あつた",
    "かつた",
    "なつた",
    "云ふ",
    "いふ",
    "思ふ",
    "せう",
)
_NEW_FORMS = (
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

_OLD, _NEW = (re.compile("|".join(forms)) for forms in (_OLD_FORMS, _NEW_FORMS))
# What would mislead the tagger. Each begins with its own letter, which makes the search fast.
_KANA = re.compile(
    r"([ゐゑヰヱつふひはへやさらせ](?:(?<=[ゐゑヰヱ])"
    r"|(?<=つ)(?:(?<![一二三ずづひと].)(?<![ぁ-ん、。]かつ)(?=て)|(?<![一二三].)(?=た)"
    r"|(?<=[よもずきやじそ]つ)(?=と)|(?<=[しす]つ)(?=かり)|(?=[ぱぷぽ]))"
    r"|(?<=[一-鿿いま]ふ)(?![うくたりるれ])|(?<=[云言思笑使違願匂合逢会買伺い]ひ)(?![とど])"
    r"|(?<=[云言思笑使違合逢会買]は)(?=[れなずせぬね])|(?<=[云言思考答教与覚伝堪加]へ)"
    r"|(?<=[やさ])う|(?<=[だあか]ら)う|(?<=[でま]せ)う))"
)
_MODERN = {"やう": "よう", "さう": "そう", "らう": "ろう", "せう": "しょう"} | dict(
    zip("ゐゑヰヱつふひはへ", "いえイエっういわえ", strict=True)
)
_NO_HIRAGANA = re.compile("([^ぁ-ゖ](?<![^ぁ-ゖ]{2})[^ぁ-ゖ]{39,}+)")
_HIRAGANA = {point: point - 0x60 for point in range(ord("ァ"), ord("ヶ"))}
# Small kana that stand for large ones, unlike those of なぁ, ねぇ or きょう.
_SMALL = re.compile(
    "([ぁぃぅぇぉゎょ](?<![あかさたなはまやわゃ]ぁ)(?<![えねへ]ぇ)(?<![きしちにひみりぎじぢびぴ]ょ))"
)
_LARGE = str.maketrans("ぁぃぅぇぉゎょ", "あいうえおわよ")
# What is left of the difference is hidden from the hashes, in modern text too.
FOLDED = str.maketrans("っゃゅょぢづッャュョヂヅ", "つやゆよじずツヤユヨジズ")


def is_old(text: str) -> bool:
    """Whether old spellings outnumber their modern forms near the start of a text."""
    opening = text[:1000]
    return bool(_OLD.search(opening)) and len(_OLD.findall(opening)) > len(_NEW.findall(opening))


def modernise(text: Rewritten) -> Rewritten:
    """With new kanji, full-sized hiragana, and the commonest old spellings as they now are."""
    kanji, pattern = _old_kanji()
    text = text.sub(_NO_HIRAGANA, _in_hiragana).sub(_SMALL, lambda run: run.translate(_LARGE))
    return text.sub(pattern, kanji.__getitem__).sub(_KANA, _MODERN.__getitem__)


def _in_hiragana(run: str) -> str:
    """Prose that is written in katakana has its particles in katakana too."""
    return run.translate(_HIRAGANA) if sum(map(run.__contains__, "ノハヲニテ")) >= 3 else run


@functools.cache
def _old_kanji() -> tuple[dict[str, str], re.Pattern[str]]:
    import opencc

    every = [chr(point) for point in range(0x4E00, 0xA000)]
    converted = opencc.OpenCC("t2jp").convert("\n".join(every)).split("\n")
    kanji = {old: new for old, new in zip(every, converted, strict=True) if old != new}
    return kanji, re.compile(f"([{''.join(kanji)}])")
