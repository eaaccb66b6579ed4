import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweetsift.families.common.family import families
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.steps import Steps

PIECES = [
    "&amp;",
    "<b>",
    "http://t.co/x",
    "@ann",
    "🔥",
    "won't",
    "\x89Û_",
    "Ã©",
    "\n",
    " ",
    "1,200",
    "\xa0",
    "\U0001d5f3",
]
texts = st.lists(st.one_of(st.text(max_size=8), st.sampled_from(PIECES)), max_size=8).map("".join)
switches = [
    "mojibake",
    "html",
    "typography",
    "contractions",
    "lowercase",
    "letters_only",
    "tokenize",
]
settings = st.fixed_dictionaries(
    dict.fromkeys([*switches, "stop_words", "lemmatize", "spelling", "whitespace"], st.booleans())
    | dict.fromkeys(["urls", "mentions", "numbers"], st.sampled_from(["keep", "token", "drop"]))
    | dict.fromkeys(["emoji", "punctuation"], st.sampled_from(["keep", "separate", "drop"]))
    | {"stem": st.sampled_from(["none", "porter", "snowball"])}
)


def clean(texts, **steps):
    return Cleaner(Steps(**steps))(pa.array(texts, pa.string())).to_pylist()


@pytest.mark.parametrize(
    ("steps", "text", "expected"),
    [
        (
            {"html": True},
            "<b>A</b> &amp;amp; B &lt;3 this&nothing 1 < 2",
            "A & B <3 this&nothing 1 < 2",
        ),
        ({"mojibake": True}, "cafÃ© it\x89Ûªs\x89Û_ å£5 på", "café it’s… £5 på"),
        ({"urls": "token"}, "see https://t.co/a?b=1 and www.x.org", "see http and http"),
        ({"urls": "drop"}, "awww.so HTTP://T.CO/A", "awww.so"),
        ({"mentions": "token"}, "@ann_1 mail a@b.org", "@user mail a@b.org"),
        ({"emoji": "drop"}, "hot🔥 👨‍👩‍👧 ❤️ day", "hot day"),
        ({"emoji": "separate"}, "hot🔥🔥", "hot 🔥 🔥"),
        (
            {"contractions": True},
            "It's Ann's; I won’t, we're, don't",
            "It is Ann's; I will not, we are, do not",
        ),
        ({"numbers": "token"}, "1,200 dead at 3:15", "0 dead at 0"),
        ({"punctuation": "drop"}, "don't—run,now! $5", "dont run now 5"),
        ({"punctuation": "separate"}, "#fire!", "# fire !"),
        ({"letters_only": True}, "4x café's", "x café s"),
        ({"lowercase": True}, "FIRE É", "fire é"),
        ({"tokenize": True}, "fire!!:-) #la", "fire ! ! :-) #la"),
        ({"spelling": True}, "Earthquke in the citty", "Earthquake in the city"),
        ({"stop_words": True}, "The fire is not out", "fire"),
        ({"stop_words": True, "keep_words": ["not"]}, "The fire is not out", "fire not"),
        ({"lemmatize": True}, "children were running", "child be run"),
        ({"stem": "porter"}, "generously flooding!", "gener flood!"),
        ({"stem": "snowball"}, "generously flooding!", "generous flood!"),
    ],
)
def test_each_step(steps, text, expected):
    assert clean([text], whitespace=True, **steps) == [expected]


@given(st.lists(texts, max_size=5))
def test_with_every_step_off_nothing_changes(batch):
    assert clean(batch) == batch


@given(st.lists(texts, max_size=5), settings)
def test_a_text_is_cleaned_the_same_alone_and_in_a_batch(batch, steps):
    assert clean(batch, **steps) == [clean([text], **steps)[0] for text in batch]


@given(texts)
def test_letters_only_leaves_no_digit_or_punctuation(text):
    (cleaned,) = clean([text], letters_only=True, whitespace=True)
    assert not set(cleaned) & set("0123456789&<@/'\n")
    assert "  " not in cleaned


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("𝗳𝗹𝗼𝗼𝗱 𝓯𝓲𝓻𝓮 ℍ𝕖𝕝𝕡 𝟭𝟮", "flood fire Help 12"),
        ("ｆｌｏｏｄ！ ⓕⓘⓡⓔ 🅵🅻🅾🅾🅳 ꜰɪʀᴇ ﬁre", "flood! fire FLOOD fire fire"),
        ("http://t.co/a\xa0flood\u2009now&nbsp;here", "http://t.co/a flood now here"),
        ("\ufefffl\u200bo\xado\u200dd \u2066@ann\u2069 o\u0336k\u0336", "flood @ann ok"),
        ("“it’s” ‘here’", "\"it's\" 'here'"),
        ("cafe\u0301 ｶﾞｽ \ufee7\ufe8e\ufead", "café ガス نار"),
    ],
)
def test_by_default_every_family_reads_a_text_the_same_however_it_is_typed(typed, plain):
    for family in families().values():
        first, second = clean([typed, plain], **dict(family.cleaning()))
        assert first == second
    assert clean([typed], html=True) != clean([plain], html=True)


@pytest.mark.parametrize(
    "text",
    [
        "👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🇳🇿",
        "™ ‼ \u2139 🈚 \U0001f171\ufe0f \u24c2\ufe0f",
        "می\u200cخواهم حَريق क्\u200dष बाढ़ น้ำท่วม ㅋㅋ 東京。 m² ½ й",
    ],
)
def test_folding_leaves_emoji_and_other_scripts_alone(text):
    assert clean([f"{text}\xa0"], typography=True) == [f"{text} "]
