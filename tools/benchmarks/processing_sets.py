"""Two more sets of changes that leave the writer the same. Sample sentences are model-written.

`processed` holds sweeping changes, on which the rules for marks and overuse were chosen. `later`
was written without sight of the product, and first run once those rules stood.
"""

import re
import textwrap
import unicodedata
from itertools import zip_longest

from tools.benchmarks.confound_sets import Confound, lines, plainly, respell, swap, together


def _words(pairs: str, share: float = 1.0) -> Confound:
    """`respell` for whole English words. In a new form, _ is a space."""
    return together(
        *(
            swap(rf"\b{old}\b", new.replace("_", " "), share=share)
            for old, new in (pair.split(">") for pair in pairs.split())
        )
    )


def _iterated(text: str) -> str:
    text = re.sub(r"([ぁ-んァ-ン]{2,3})\1", r"\1／＼", text)
    text = re.sub(r"([あ-ん])\1", r"\1ゝ", text)
    for plain, voiced in zip("かきくけこしすたつは", "がぎぐげごじずだづば", strict=True):
        text = text.replace(plain + voiced, plain + "ゞ")
    return re.sub("(.)々", r"\1〻", text)


def _read_across(text: str) -> str:
    """Pages of two columns, each 40 rows of 48 letters, are read straight across the gutter."""
    rows = [row for line in text.split("\n") for row in textwrap.wrap(line, 48)]
    return " ".join(
        f"{left} {right}".strip()
        for top in range(0, len(rows), 80)
        for left, right in zip_longest(rows[top:][:40], rows[top + 40 :][:40], fillvalue="")
    )


_CHAT: dict[str, Confound] = {
    "a transcript's fillers": together(
        lines(0.35, "えーと、{0}", "あのー、{0}", "えー、{0}", "んー、{0}"),
        swap("、|(?<=[一-鿿ァ-ヶ])[はがを]", "{0}あの、", "{0}その、", "{0}えっと、", share=0.2),
    ),
    "notifications cut short": swap("(?m)(?<=^.{16}).{2,}", "…"),
    "a room that bans polite forms": respell(
        "ですよね>だよね そうですね>そうだね んですね>んだね んですか>の んですけど>んだけど "
        "んですよ>んだよ いですね>いね いですよ>いよ いですか>い いです>い たです>た "
        "ですね>だね ですよ>だよ ですか？>？ でした>だった でしょうか>かな あります>ある "
        "ありません>ない なります>なる 思います>思う ています>てる てます>てる てました>てた "
        "ございます> お願いします>ね わかります>わかる 分かります>分かる",
        0.9,
    ),
    "a Chinese keyboard's kanji": respell(
        "時>时 間>间 見>见 話>话 気>气 楽>乐 飲>饮 買>买 動>动 車>车 電>电 長>长 東>东 "
        "結>结 構>构 読>读 書>书 聞>闻 願>愿 変>变 実>实 対>对 場>场 後>后 無>无 関>关 "
        "過>过 連>连 飯>饭 愛>爱 歳>岁 確>确 選>选 業>业 親>亲 夢>梦 頭>头 経>经 、>，",
        0.85,
    ),
}

_AOZORA: dict[str, Confound] = {
    "a first edition's repeat marks": plainly(_iterated),
    "a newspaper's house style": together(
        respell(
            "云>言 其の>その 此の>この 其>そ 此>こ 或る>ある 又>また 併し>しかし 然し>しかし "
            "出来>でき 居る>いる 居た>いた 居り>おり 様な>ような 様に>ように 迄>まで 為め>ため "
            "程>ほど 殆ど>ほとんど 矢張り>やはり 丁度>ちょうど 勿論>もちろん 何処>どこ 眼>目 "
            "分ら>分から 分っ>分かっ 変っ>変わっ 終っ>終わっ 起っ>起こっ 気持ち>気持ち 気持>気持ち"
        ),
        respell("事>こと 時>とき 所>ところ", within="(?<=[ぁ-ん]){}(?=[ぁ-ん、])"),
        respell(
            "一>1 二>2 三>3 四>4 五>5 六>6 七>7 八>8 九>9 十>10",
            within="(?<![一二三四五六七八九十百千]){}(?=[人年月日時度つ本枚円歳])",
        ),
    ),
    "a reading script's cues": together(
        swap("(?m)^「", "男\u3000「", "女\u3000「", "男（低く）「", "女（少し笑って）「"),
        swap("(?m)^\u3000", "語り\u3000"),
        swap("、", "、／", share=0.4),
        swap("。(?!」)", "。（間）", "。（ひと呼吸おく）", "。（ここからゆっくり）", share=0.2),
    ),
    "an e-book's overlapping captures": swap("[^。\n]{10,60}。", "{0}{0}", share=0.2),
}

_FICTION: dict[str, Confound] = {
    "a modernised American reprint": together(
        swap("(?<=[a-z]{3})our(?=s?\\b|ed\\b|able|ite)", "or"),
        _words(
            "upon>on whilst>while amongst>among towards>toward till>until grey>gray shall>will "
            "to-day>today to-morrow>tomorrow to-night>tonight afterwards>afterward round>around "
            "learnt>learned shan't>won't",
            0.9,
        ),
        swap(";(?= (?:and|but|for|so|or)\\b)", ","),
        swap(r"(?<=\bMr)\.|(?<=\bMrs)\.", ""),
    ),
    "two columns read across": plainly(_read_across),
    "a study edition's glosses": swap(
        r"\b[a-z]{8,}\b",
        "{0} [here used in its older sense]",
        "{0} [see the list of words on page {n}]",
        "{0} [that is, as it was then understood]",
        "{0} [compare the way this is put at line {n}]",
        share=0.06,
    ),
}

_BLOGS: dict[str, Confound] = {
    "a grammar checker's formal advice": together(
        _words(
            "[Dd]on'?t>do_not didn'?t>did_not doesn'?t>does_not can'?t>cannot won't>will_not "
            "isn'?t>is_not wasn'?t>was_not [Ii]'?m>I_am [Ii]'?ve>I_have [Ii]'ll>I_will i>I "
            "it's>it_is It's>It_is that'?s>that_is gonna>going_to wanna>want_to But>However, "
            "So>Therefore, And>In_addition, Also>Furthermore maybe>perhaps stuff>things"
        ),
        swap(r"\b(?:really|just|very|actually|basically) ", "", share=0.8),
        swap(r"[!.]{2,}", "."),
    ),
    "dictation's marks left as words": together(
        swap(r",(?= )", " comma", share=0.5),
        swap(r"(?<=\w)\.(?= )", " period", " period", " period new paragraph", share=0.5),
        swap(r"\?+", " question mark", share=0.5),
        swap("!+", " exclamation point", share=0.5),
    ),
    "a database's doubled escapes": together(
        swap("['\"]", "\\\\\\{0}"), swap(r"(?<=[.?!]) {2,}", "\\r\\n\\r\\n")
    ),
    "a sponsor's plugs mid-sentence": together(
        swap(
            r"(?<=[a-z]), ",
            ", thanks to my new mattress, ",
            ", after eight hours on memory foam, ",
            ", now that I sleep so well, ",
            share=0.15,
        ),
        swap(
            r"(?<=[a-z])[.!](?= )",
            " (and yes, the pillows are still on sale){0}",
            ", which is why a good bed matters{0}",
            ", though not before a nap on the trial mattress{0}",
            share=0.2,
        ),
    ),
}

_LATER = {"chat": _CHAT, "aozora-works": _AOZORA, "fiction-en": _FICTION, "blogs": _BLOGS}


def _unvoiced(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u3099", ""))


_PROCESSED = {
    "chat": {
        "no punctuation": swap("[、。！？]", ""),
        "drawn-out endings": swap("(?<=[ねよな])(?=[。！？、])", "ーー"),
        "にゃ for な": respell("な>にゃ"),
        "a comma after most particles": swap("(?<=[はがをにでも])", "、", share=0.7),
        "masked kanji": swap("[一-鿿]", "〇", share=0.2),
    },
    "aozora-works": {
        "no voicing marks": plainly(_unvoiced),
        "ノ for の": respell("の>ノ"),
        "no commas": swap("、", ""),
        "commas for stops": respell("。>、"),
    },
    "fiction-en": {
        "Cyrillic look-alikes": respell("o>о a>а", 0.5),
        "no punctuation": swap(r"[^\w\s]", ""),
        "u and v as in early print": together(swap("(?<=[a-z])v", "u"), swap(r"\bu", "v")),
        "ye for the": _words("the>ye"),
        "an editor's brackets": swap(r"\b[a-z]{6,}\b", "({0})", share=0.3),
        "dropped g and h": together(swap(r"ing\b", "in'"), swap(r"\bh", "'")),
    },
    "blogs": {
        "digits for letters": respell("e>3 o>0 a>4", 0.3),
        "z for a final s": swap(r"s\b", "z"),
        "no punctuation": swap(r"[^\w\s]", ""),
        "drawn-out vowels": swap(r"[aeiou]\b", "{0}{0}{0}", share=0.5),
    },
}

SETS = {"processed": _PROCESSED, "later": _LATER}
