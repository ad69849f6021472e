"""One person's name, as different sources spell it."""

import unicodedata

# Each old or variant form, followed by its usual one. Only those that are common in names.
_PAIRS = (
    "龍竜 鷗鴎 國国 學学 澤沢 櫻桜 廣広 邊辺 邉辺 濱浜 濵浜 齋斎 齊斉 髙高 﨑崎 嶋島 眞真 德徳 "
    "榮栄 惠恵 藏蔵 壽寿 實実 寬寛 黑黒 瀨瀬 瀧滝 關関 橫横 淺浅 與与 萬万 圓円 豐豊 禮礼 亂乱 "
    "步歩 靜静 淸清 靑青 彌弥 內内 吳呉 戶戸 兒児 條条 將将 獨独 蘆芦 聲声 曉暁 鐵鉄 應応 晉晋 "
    "龜亀 增増 莊荘 峯峰 冨富 舘館 槇槙 桒桑 𠮷吉 虛虚 彥彦 卷巻 來来 樂楽 傳伝 會会 澁渋 穗穂"
)
_USUAL = str.maketrans({pair[0]: pair[1] for pair in _PAIRS.split()})


def fold(name: str) -> str:
    """The same for names that differ only in spaces, punctuation, width, case or kanji forms."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(_USUAL)
    return "".join(filter(str.isalnum, plain)) or name
