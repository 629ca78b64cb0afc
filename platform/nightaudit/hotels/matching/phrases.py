"""A column of names or addresses as a matrix of words, and which words two rows have in common."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist

from nightaudit.hotels.matching.arrays import Array, hashed, spans
from nightaudit.hotels.matching.vocabulary import Kind, kind_of

SHORTEST_MISSPELLING = 4
CLOSE_SPELLING = 80


@dataclass(frozen=True)
class Phrases:
    words: Array  # a row of word numbers for each phrase, padded with 0
    joined: Array  # each phrase without its spaces
    joined_length: Array
    letter_pairs: Array  # of each phrase: see _letter_pairs
    # By word number:
    spelling: Array
    hash: Array
    short_hash: Array  # enough to compare a few words with those of another column
    kind: Array
    length: Array
    word_letter_pairs: Array

    @classmethod
    def of(cls, texts: pa.Array, split: Callable[[str], list[str]], width: int) -> "Phrases":
        """Keeps the first `width` words of each text. `split` is called once for each distinct token."""
        tokens = pc.utf8_split_whitespace(pc.utf8_lower(texts.fill_null("")))
        distinct = tokens.flatten().dictionary_encode()
        numbers = {"": 0}
        pieces = pa.array(
            [
                [numbers.setdefault(word, len(numbers)) for word in split(token)]
                for token in distinct.dictionary.to_pylist()
            ],
            pa.list_(pa.int32()),
        ).take(distinct.indices)
        offsets = pieces.offsets.to_numpy()[tokens.offsets.to_numpy()]
        lengths = np.diff(offsets).clip(max=width)
        kept = pieces.flatten().to_numpy()[spans(offsets[:-1], lengths)]
        words = np.zeros((len(texts), width), np.int32)
        words[np.arange(width) < lengths[:, None]] = kept

        spelling = pa.array(list(numbers), pa.string())
        joined = pc.binary_join(pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), spelling.take(kept)), "")
        hashes, word_letter_pairs = hashed(spelling), _letter_pairs(spelling)
        return cls(
            words=words,
            joined=joined.to_numpy(zero_copy_only=False),
            joined_length=pc.binary_length(joined).to_numpy(),
            letter_pairs=np.bitwise_or.reduce(word_letter_pairs[words.T]),
            spelling=spelling.to_numpy(zero_copy_only=False),
            hash=hashes,
            short_hash=hashes.astype(np.uint32),
            kind=np.array([kind_of(word) for word in numbers], np.int8),
            length=pc.binary_length(spelling).to_numpy(),
            word_letter_pairs=word_letter_pairs,
        )

    def columns(self, rows: Array) -> Array:
        """The words of these rows, a column each: sums and comparisons then run along the long side."""
        return columns(self.words, rows)

    def has(self, words: Array, *kinds: Kind) -> Array:
        """Whether each row of words has one of these kinds."""
        wanted = np.isin(self.kind, kinds) & (self.length > 0)
        return np.logical_or.reduce(wanted[words], axis=1)

    def found(self, words: Array, other_words: Array, others: Array) -> Array:
        """How surely, from 0 to 1, each word occurs in the other phrase.

        Looking for it in the phrase without spaces finds words that were misspelt, joined, split or cut short.
        """
        exact = among(words, other_words)
        sure = exact.astype(np.float32)
        places = np.flatnonzero(~exact & (words != 0))
        word, other = words.ravel()[places], others[places % len(others)]
        absent = np.bitwise_count(self.word_letter_pairs[word] & ~self.letter_pairs[other])
        length = self.length[word]
        near = (length >= SHORTEST_MISSPELLING) & (absent <= np.minimum((length + 1) // 3, 3))
        word, other = word[near], other[near]
        likeness = cpdist(
            self.spelling[word], self.joined[other], scorer=fuzz.partial_ratio, score_cutoff=CLOSE_SPELLING
        )
        sure.ravel()[places[near]] = (likeness / 100) ** 2
        return sure


def columns(matrix: Array, rows: Array) -> Array:
    return np.ascontiguousarray(matrix.take(rows, axis=0).T)


def among(words: Array, other_words: Array) -> Array:
    """Whether each word is in the same column of `other_words`."""
    seen = np.zeros(words.shape, bool)
    for other in other_words:
        seen |= words == other
    return seen & (words != 0)


def _letter_pairs(spelling: pa.Array) -> Array:
    """A bit for each pair of neighbouring letters in a word, which rules out most misspellings cheaply."""
    letters = np.array(spelling.to_pylist(), "S16").view(np.uint8).reshape(-1, 16).astype(np.uint64)
    bits = np.uint64(1) << ((letters[:, :-1] * 11 + letters[:, 1:] * 29) % 64)
    return np.bitwise_or.reduce(bits * (letters[:, 1:] != 0), axis=1)
