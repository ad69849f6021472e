import pytest

from kakite.index.errors import Error
from kakite.index.reading import Corpus, read_text

LOGS = {
    "whatsapp": "\u200e[05/03/2024, 15:0{n}:11] {name}: {text}",
    "whatsapp android": "3/5/24, 3:0{n}\u202fPM - {name}: {text}",
    "irc": "[15:0{n}] <{name}> {text}",
    "irc with no times": "<{name}> {text}",
    "kakao": "[{name}] [오후 3:0{n}] {text}",
    "kakao android": "2024년 3월 5일 오후 3:0{n}, {name} : {text}",
    "discord text": "[3/5/2024 3:0{n} PM] {name}\n{text}\n",
    "discord copy": "{name} — Today at 3:0{n} PM\n{text}",
    "slack copy": "{name}  15:0{n}\n{text}",
    "telegram copy": "{name}, [05.03.2024 15:0{n}]\n{text}",
    "zoom": "15:0{n}:11 From {name} to Everyone:\n\t{text}",
    "line copy": "15:0{n}\t{name}\t{text}",
    "qq": "2024-03-05 15:04:0{n} {name}(12345678)\n{text}\n",
    "teams": "[3/5 15:0{n}] {name}\n{text}",
    "game": "[15:04:0{n}] [Server thread/INFO]: <{name}> {text}",
    "comma": "{name}, 15:0{n}\n{text}",
    "bracketed": "15:0{n} 【{name}】{text}",
    "time below the name": "{name}\n2024/03/05 15:0{n}\n{text}\n",
    "japanese": "2024年3月5日 15:0{n} {name}：{text}",
    "5ch copy": "{n} 名無しさん 2024/03/05(火) 15:0{n}:11.22 ID:abcd{n}\n{text}",
}
PROSE = {
    "play": "{name}：{text}",
    "diary": "2024.03.0{n} 火曜日\n07:00 起床\n12:00 昼食\n{text}",
    "schedule": "1{n}:00 第{n}部：{text}",
    "timed diary": "2024/03/0{n} 21:00\n第{n}日。{text}",
    "verses": "1:1{n} {text}",
    "blog": "{text}\n投稿者 あおい 2024/03/05 15:0{n}",
}


def written(line):
    return "\n".join(
        line.format(n=n, name=["Aoi", "森"][n % 2], text="雨だね。") for n in range(1, 9)
    )


@pytest.mark.parametrize("kind", LOGS)
def test_another_chat_log_is_refused_as_a_corpus_and_as_a_query(kind, write):
    folder = write({"a/chat.txt": written(LOGS[kind])})
    for read in (
        lambda: list(Corpus(folder, author="a")),
        lambda: read_text(folder / "a/chat.txt"),
    ):
        with pytest.raises(Error, match="is a chat log of several people"):
            read()


@pytest.mark.parametrize("kind", PROSE)
def test_prose_with_times_or_names_is_read(kind, write):
    text = written(PROSE[kind])
    assert [(d.author, d.text) for d in Corpus(write({"a/1.txt": text}))] == [("a", text)]


def test_a_novel_may_quote_a_chat(write):
    text = written(LOGS["irc"]) + "\nそれから何も起こらなかった。" * 100
    assert read_text(write({"a.txt": text}) / "a.txt") == text


def test_a_chat_exported_as_html_is_refused(write):
    page = '<html><div class="message default clearfix">雨</div></html>'
    with pytest.raises(Error, match="is a chat log"):
        read_text(write({"messages.html": page}) / "messages.html")
