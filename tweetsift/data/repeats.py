"""Find the copies of each text: retweets, cut-off copies and lightly edited ones.

Each text is judged only against those before it, so more rows never regroup the earlier ones.
"""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from tweetsift.core.arrays import Ints, Marks
from tweetsift.data.lookalikes import likely_pairs

_RETWEET = r"^(\s*(?i:rt|mt)\s*@\w+:?)+"
# The second is an ellipsis that went through a wrong decoding.
_ELLIPSIS = r"(…|\x{89}Û_|\.\.\.)"
_LINK = r"https?:/[!-~]*|www\.[!-~]+"
_CUT_LINK = rf"\sh(t|tt|ttps?:?)?\s?{_ELLIPSIS}\s*$"
_NOISE = rf"{_CUT_LINK}|{_ELLIPSIS}|{_LINK}|(\b(?i:rt|mt|via)\s*)?@\w+|&(amp;)*(amp|lt|gt);"
_SPACING = r"[\p{P}\p{Z}\p{Cc}\p{Cf}\s[:punct:]]+"

# Only the start of a long text is compared, since the cost is quadratic in its length.
_COMPARED = 1000
# A template with a slot looks like one text reworded again and again. Past this many
# rewordings the rest stay apart, or a bot's whole output would land in one fold.
MAX_REWORDINGS = 10
# A copy of a copy belongs to the original. One step more, and unrelated texts would chain.
_MAX_STEPS = 2


def repeat_keys(texts: pa.Array) -> pa.Array:
    """What is left of each text without links, mentions, case, punctuation and spacing.

    A text that has nothing else stands for itself.
    """
    words = pc.replace_substring_regex(texts, _NOISE, "")
    keys = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(words, "NFKD")), _SPACING, "")
    whole = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _RETWEET, ""))
    return pc.if_else(pc.equal(keys, ""), whole, keys)


def find_repeats(texts: pa.Array) -> Ints:
    """A number for each text, shared with its copies, and counted from 0 in order of appearance."""
    encoded = repeat_keys(texts).dictionary_encode()
    key_of_row = encoded.indices.to_numpy()
    first_rows = np.unique(key_of_row, return_index=True)[1]
    cut = pc.match_substring_regex(texts.take(first_rows), rf"{_ELLIPSIS}\s*({_LINK})?\s*$")
    keys = _Keys(encoded.dictionary, cut.to_numpy(zero_copy_only=False))
    matches = [keys.copies(*pairs) for pairs in likely_pairs(keys.compared)]
    originals = _originals(len(first_rows), np.concatenate([np.empty((0, 3), np.int64), *matches]))
    return np.asarray(np.unique(originals, return_inverse=True)[1][key_of_row], dtype=np.int64)


def find_copies(known: pa.Array, texts: pa.Array) -> Ints:
    """For each of `texts`, the first row of `known` that it is a copy of, or -1."""
    numbers = find_repeats(pa.concat_arrays([each.cast(pa.string()) for each in (known, texts)]))
    first_rows = np.unique(numbers, return_index=True)[1][numbers[len(known) :]]
    return np.where(first_rows < len(known), first_rows, -1)


class _Keys:
    """The distinct keys, and what decides whether one is a copy of another."""

    def __init__(self, keys: pa.Array, ends_in_ellipsis: Marks) -> None:
        # Only a text that stands for itself still has punctuation, and it must match exactly.
        wordless = pc.match_substring_regex(keys, _SPACING)
        self.compared = pc.if_else(wordless, "", pc.utf8_slice_codeunits(keys, 0, _COMPARED))
        self._strings = self.compared.to_numpy(zero_copy_only=False)
        self._ends_in_ellipsis = ends_in_ellipsis
        self._lengths = pc.utf8_length(self.compared).to_numpy()
        # A Chinese or Japanese character says as much as about three letters.
        dense = pc.count_substring_regex(self.compared, r"[\p{Han}\p{Hiragana}\p{Katakana}]")
        self._letters = self._lengths + 2 * dense.to_numpy()
        self._numbers = _codes(pc.replace_substring_regex(self.compared, r"\P{Nd}+", ""))
        self._forms = _codes(pc.replace_substring_regex(self.compared, r"\p{Nd}+", "0"))

    def copies(self, later: Ints, earlier: Ints) -> Ints:
        """A row for each pair that are copies: the later, whether it is reworded, the earlier."""
        later_is_shorter = self._lengths[later] <= self._lengths[earlier]
        short = np.where(later_is_shorter, later, earlier)
        long = np.where(later_is_shorter, earlier, later)
        shared = cpdist(self._strings[short], self._strings[long], scorer=LCSseq.similarity)
        lost, share = self._lengths[short] - shared, shared / self._lengths[long]
        letters = self._letters[short] * shared / self._lengths[short]
        same_numbers = self._numbers[short] == self._numbers[long]

        # Two people often write the same short sentence but for a word, so those stay apart.
        reworded = (letters >= 45) & (share >= 0.8)
        misspelt = (letters >= 25) & (lost <= 1) & (share >= 0.9) & same_numbers
        extended = (lost == 0) & (share >= 0.6) & (letters >= np.where(same_numbers, 25, 45))
        cut = (lost == 0) & (letters >= np.where(self._ends_in_ellipsis[short], 25, 60))
        cut[cut] = list(
            map(str.startswith, self._strings[long[cut]], self._strings[short[cut]], strict=True)
        )

        # Many texts can go on from one beginning, so those count as its rewordings.
        faithful = (extended & same_numbers) | (cut & later_is_shorter)
        # One form filled in with other figures is another report.
        refilled = ~same_numbers & (self._forms[short] == self._forms[long])
        found = (reworded | misspelt | extended | cut) & ~refilled
        return np.column_stack([later[found], ~faithful[found], earlier[found]])


def _codes(values: pa.Array) -> Ints:
    return np.asarray(values.dictionary_encode().indices)


def _originals(count: int, matches: Ints) -> Ints:
    originals, steps = list(range(count)), [0] * count
    rewordings: Counter[int] = Counter()
    for later, reworded, earlier in np.unique(matches, axis=0).tolist():
        original = originals[earlier]
        full = reworded and rewordings[original] >= MAX_REWORDINGS
        if not steps[later] and steps[earlier] < _MAX_STEPS and not full:
            originals[later], steps[later] = original, steps[earlier] + 1
            rewordings[original] += reworded
    return np.array(originals, dtype=np.int64)
