"""Who wrote a post, in which thread, and each service's own traps."""

import json
import os

import pytest

from kakite.index.errors import Error
from kakite.index.reading import Corpus, read_text
from kakite.index.reading.queries import by_account


def chat(number, *posts):
    messages = [
        {"id": n, "date": "2024-03-05T15:04:00", "from": name, "from_id": who, "text": text}
        for n, (name, who, text) in enumerate(posts)
    ]
    return {"id": number, "messages": messages}


def read(folder, *fields):
    return [
        tuple(getattr(d, name) for name in fields or ("author", "text")) for d in Corpus(folder)
    ]


def test_a_rename_splits_nobody_and_a_shared_name_joins_nobody(write):
    first = chat(1, ("あ", "user1", "一"), ("い", "user2", "二"), ("う", "user3", "三"))
    second = chat(2, ("い", "user1", "四"), ("う", "user3", "三"))
    whole = {"about": "From Telegram.", "chats": {"about": "", "list": [first, second]}}
    posts = list(Corpus(write({"result.json": json.dumps(whole)})))
    assert len({post.id for post in posts}) == 5
    assert {post.group for post in posts} == {"2024-03-05"}
    assert [query[:2] for query in by_account(posts)] == [
        ("い (telegram:1)", "一\n四"),
        ("い (telegram:2)", "二"),
        ("う", "三"),
    ]


def test_several_accounts_never_pass_for_one_person(write):
    both = chat(1, ("あ", "user1", "一"), ("い", "user2", "二"))
    one = chat(1, ("あ", "user1", "一"), ("い", "user1", "二"))
    folder = write({"both.json": json.dumps(both), "one.json": json.dumps(one)})
    with pytest.raises(Error, match="several accounts"):
        list(Corpus(folder / "both.json", author="a"))
    with pytest.raises(Error, match=r"several people.*--by-author"):
        read_text(folder / "both.json")
    assert {(d.author, d.account) for d in Corpus(folder / "one.json", author="a")} == {("a", None)}
    assert read_text(folder / "one.json") == "一\n二"


@pytest.mark.skipif(os.name == "nt", reason="pipes have no paths, though Wine shows /dev/fd")
def test_looking_at_a_pipe_loses_none_of_it():
    reader, writer = os.pipe()
    os.write(writer, b"From: a@example.org\nSubject: x\n\nRain.\n-- \nA\n")
    os.close(writer)
    assert read_text(f"/dev/fd/{reader}") == "Rain."
    os.close(reader)


def test_slack_threads_and_a_day_named_alone(write):
    plain = {"type": "message", "user": "U1"}
    day = [
        plain | {"ts": "1709651040.000100", "text": "<#C1|general> <https://a.example|ここ>"},
        plain | {"ts": "1709751040.000100", "text": "二", "thread_ts": "1709651040.000200"},
    ]
    users = [{"id": "U1", "name": "aoi"}]
    folder = write({"users.json": json.dumps(users), "general/2024-03-05.json": json.dumps(day)})
    for source in (folder / "general", folder / "general/2024-03-05.json"):
        assert read(source, "author", "text", "group") == [
            ("aoi", "ここ", "2024-03-05"),
            ("aoi", "二", "slack:1709651040.000200"),
        ]


def test_long_and_edited_posts_on_x(write):
    def script(name, *values):
        return f"window.YTD.{name}.part0 = {json.dumps(values)}"

    def tweet(key, text, **more):
        time = f"Tue Mar 05 15:0{key}:00 +0000 2024"
        return {"tweet": {"id_str": key, "full_text": text, "created_at": time} | more}

    edited = {"edit_info": {"initial": {"editTweetIds": ["2", "3"]}}}
    tweets = [tweet("1", "長" * 30 + "… https://t.co/a"), tweet("2", "誤", **edited)]
    tweets.append(tweet("3", "正 RT @other: 他人", **edited))
    note = {"noteTweet": {"createdAt": "2024-03-05T15:01:00.000Z", "core": {"text": "長" * 300}}}
    folder = write({"tweets.js": script("tweets", *tweets), "note-tweet.js": script("note", note)})
    with pytest.raises(Error, match=r"Keep account\.js beside it"):
        read(folder)
    write({"account.js": script("account", {"account": {"username": "a", "accountId": "1"}})})
    assert read(folder / "tweets.js") == [("a", "長" * 300), ("a", "正")]


def test_reddits_submissions(write):
    plain = {"author": "a", "subreddit": "s", "created_utc": "1709651040", "title": "題"}
    rows = [
        plain | {"id": "1", "selftext": "[ここ](https://a.example)\n>!秘密!<", "is_self": True},
        plain | {"id": "2", "selftext": "", "is_self": False},
        plain | {"id": "3", "selftext": "他人", "crosspost_parent": "t3_9"},
    ]
    found = read(write({"RS.jsonl": "\n".join(map(json.dumps, rows))}), "text", "group")
    assert found == [("題\nここ\n秘密", "reddit:t3_1")]


def test_a_trip_outlasts_a_daily_id(write):
    lines = [
        "甲 </b>◆abcdefghij <b><><>2024/03/05(火) 15:04:00 ID:aaaaaaaa<> 一 <>題",
        "</b> ◆abcdefghij <b><><>24/03/06 15:04 ID:bbbbbbbb<> sssp://a.gif <br> 二 <>",
        "風吹けば名無し<><>2024/03/06(水) 15:04:00 ID:cccccccc<> 三 <>",
    ]
    assert read(write({"1.dat": "\n".join(lines)}), "account", "text") == [
        ("5ch:◆abcdefghij", "一"),
        ("5ch:◆abcdefghij", "二"),
        ("5ch:ID:cccccccc", "三"),
    ]


def test_line_in_english_and_a_timetable_within_a_post(write):
    history = (
        "[LINE] Chat history with Aoi\nSaved on: 06/03/2024, 10:00\n\nTue, 05/03/2024\n"
        '3:04 PM\tAoi\t"Plan:\n10:00\tmeet"\n3:05 PM\tAoi\t[Photo]\n3:06 PM\tAoi\t"Fine" I said\n'
    )
    assert [
        (str(time), text) for time, text in read(write({"a.txt": history}), "time", "text")
    ] == [
        ("2024-03-05 15:04:00", "Plan:\n10:00\tmeet"),
        ("2024-03-05 15:06:00", '"Fine" I said'),
    ]


def test_names_with_spaces_on_lines_pc(write):
    posts = [
        (name, f"{start} {n} more")
        for n, start in enumerate(["I", "I", "You", "So", "Well", "I", "No", "Yes"])
        for name in ("Tom", "Blue Jay", "Blue Tit")
    ]
    posts += [("Tom", "弟が参加しました"), ("Tom", "予定\n09:00 駅前 集合\n18:00 解散")]
    lines = "".join(f"15:04 {name} {text}\n" for name, text in posts)
    assert read(write({"a.txt": f"2024.03.05 Tuesday\n{lines}"})) == posts


@pytest.mark.parametrize(
    ("headers", "body", "own"),
    [
        (
            "",
            "Yes.\n\nOn 5 Mar 2024, B <b@example.org>\nwrote:\n> Well?\nAnd no.\n",
            "Yes.\n\nAnd no.",
        ),
        ("", "Yes.\n\n________________\nFrom: B\nSent: Monday\n\nWell?", "Yes."),
        ("", "As Austen wrote:\nit is a truth.\n", "As Austen wrote:\nit is a truth."),
        (
            "",
            "会場:\n----------\n本館です。電話します。",
            "会場:\n----------\n本館です。電話します。",
        ),
        ("Content-Type: text/plain; format=flowed\n", "One \ntwo.\n-- \nA\n", "One two."),
        ("Subject: Fwd: x\n", "Unmarked words.\n", None),
        ("Precedence: bulk\n", "An offer.\n", None),
        ("Precedence: bulk\nList-Post: <mailto:l@example.org>\n", "A view.\n", "A view."),
        ("Content-Type: text/plain; charset=iso-2022-jp\n", "\x1b$B-!$G$9\x1b(B\n", "①です"),
        ("Content-Type: text/plain; charset=unknown-8bit\n", "雨です。\n", "雨です。"),
    ],
)
def test_a_mails_own_words(headers, body, own, write):
    mail = f"From: A <A@example.org>\nMessage-ID: <2@x>\nReferences: <1@x>\n{headers}\n{body}"
    found = read(write({"a.eml": mail}), "account", "group", "text")
    assert found == ([("mail:a@example.org", "mail:1@x", own)] if own else [])


def test_a_list_that_signs_for_its_members_joins_nobody(write):
    mails = (
        f"From x Tue Mar  5 15:04:00 2024\nFrom: {n} via L <l@example.org>\nSubject: x\n"
        f"List-Post: <mailto:l@example.org>\nReply-To: <{n}@example.org>\n\nSo.\n>From here.\n"
        for n in "ab"
    )
    assert read(write({"a.mbox": "\n".join(mails)})) == [
        (f"{n}@example.org", "So.\nFrom here.") for n in "ab"
    ]


MAIL = "From: Ann Lee <ann@example.org>\nSubject: Re: rain\nContent-Type: text/{}\n\n{}"
OWN = "At 10:30 I saw what she wrote:\nit was nonsense, and I said so."


@pytest.mark.parametrize(
    ("kind", "rest"),
    [
        ("plain", ""),
        ("plain", '\n02.04.2012 14:20 пользователь "Bo" <\nbo@example.org> написал:\n\n> Hi'),
        ("plain", "\n\nEl lun, 2 abr 2012 a las 17:44, Bo escribió:\n\n> Hola"),
        (
            "plain",
            "\n\n-----Ursprüngliche Nachricht-----\nVon: Bo\nGesendet: 2. April 2012 17:44\n"
            "An: Ann\nBetreff: Regen\n\nHallo",
        ),
        ("plain", "\n\n发件人: Bo\n发送时间: 2012年4月2日 17:44\n收件人: Ann\n主题: 雨\n\n你好"),
        ("plain", "\n\n*****\nAnn Lee\n*****"),
        ("plain", "\n\nAnn Lee\nExample Corp | Sales\nTel: +1 555 010 4567"),
        ("html", "<![if !supportLists]><st1:place></st1:place><![endif]><!-- a <b> c -->"),
    ],
)
def test_other_mailers_habits(kind, rest, write):
    own = OWN.replace("\n", "<br>") if kind == "html" else OWN
    assert read(write({"a.eml": MAIL.format(kind, own + rest)})) == [("Ann Lee", OWN)]


def test_a_closing_paragraph_may_give_the_senders_address(write):
    own = (
        "It rained.\n\nIf you have any news of the rain,\ndo write to me at ann@example.org today."
    )
    assert read(write({"a.eml": MAIL.format("plain", own)})) == [("Ann Lee", own)]


def test_a_lists_archive_hides_its_addresses(write):
    mail = (
        "From {0} at example.org  Mon Apr  2 18:22:10 2012\nFrom: {0} at example.org ({1})\n"
        "Subject: rain\n\nWet.\n-------------- next part --------------\nA file was scrubbed.\n\n"
    )
    folder = write({"2012-April.txt": mail.format("ann", "Ann Lee") + mail.format("bo", "Bo")})
    assert read(folder, "author", "account", "text") == [
        ("Ann Lee", "mail:ann@example.org", "Wet."),
        ("Bo", "mail:bo@example.org", "Wet."),
    ]


def test_lines_marks_take_none_of_a_persons_words(write):
    posts = [
        "[写真]は明日",
        "☎してね",
        "雨(emoji)",
        "[ギフト]",
        "☎ 通話時間 1:02",
        "[ノート] 昨日の",
    ]
    lines = "".join(
        f"09:05\t{name}\t{text}\n" for name in ("森", "\u2068森\u2069") for text in posts
    )
    folder = write({"a.txt": f"[LINE] 森とのトーク履歴\n\n2024/03/05(火)\n{lines}"})
    assert read(folder) == [("森", "[写真]は明日"), ("森", "☎してね"), ("森", "雨")] * 2


def test_a_board_with_its_own_layout_or_name_for_the_nameless(write):
    numbered = (
        "5<>名無し<>sage<>2024/03/05(火) 15:04:00<><a href='/2'>&gt&gt2</a><br>雨<>題<>abcd1\n"
    )
    assert read(write({"a.dat": numbered}, "one")) == [("ID:abcd1", "雨")]
    lines = [f"{name}<><>2004/03/05 15:04<> 雨 <>\n" for name in ["旅の人"] * 30 + ["森"]]
    assert read(write({"a.dat": "".join(lines)}, "two")) == [("森", "雨")]


def test_posts_with_no_account_id_join_the_one_account_of_their_name(write):
    post = {"author": "u", "subreddit": "s", "created_utc": 1709651040}
    posts = [
        post | {"body": "[a](https://e.org/a_(b))"},
        post | {"body": "b", "author_fullname": "t"},
    ]
    folder = write({"a.ndjson": "\n".join(map(json.dumps, posts))})
    assert [query[:2] for query in by_account(Corpus(folder))] == [("u", "a\nb")]


def test_a_forums_markup_leaves_a_table(write):
    rows = [
        "[quote=Bo;1]風[QUOTE]雪[/QUOTE][/quote]雨",
        "<details><a title='a' x=\"a>b\">雨</a></details>",
    ]
    table = "\n".join(json.dumps({"author": "a", "text": text}) for text in rows)
    assert read(write({"a.jsonl": table})) == [("a", "雨")] * 2


def test_only_the_mentions_that_x_marks_go(write):
    tweet = {"id": "1", "created_at": "2024-03-05", "full_text": "雨だね @Bo_1 さん @home"}
    tweet["entities"] = {"user_mentions": [{"screen_name": "bo_1"}]}
    folder = write({"tweets.js": f"window.YTD.tweets.part0 = {json.dumps([tweet])}"})
    assert read_text(folder / "tweets.js") == "雨だね さん @home"
