"""Places listings in groups: each group is one hotel."""

from dataclasses import dataclass, field

import numpy as np

from nightaudit.hotels.matching import blocking
from nightaudit.hotels.matching.arrays import Array, Lookup, largest, pair_codes
from nightaudit.hotels.matching.evidence import CONTRADICTION, DOUBT, MARGIN, MATCH, scores
from nightaudit.hotels.matching.grouping import join
from nightaudit.hotels.matching.listings import Listings

# A provider seldom lists a hotel twice, so two of its listings need the same name and this many points.
DUPLICATE = 5.0
# What a listing that has moved, but kept its name, is allowed towards staying where it was.
INCUMBENCY = 4.0
# The points suppose these odds that a listing has a partner at another provider. It takes thousands of
# matches to show that they are better, because this many listings are presumed to have none.
USUAL_ODDS, PRESUMED_ALONE = 3, 100


def _no_pairs() -> Array:
    return np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Situation:
    """What is already known, by row of the listings."""

    unplaced: Array  # the listings to find a place for
    groups: Array  # of the others; each unplaced listing is a group of its own. Named by one of their rows
    joinable: Array  # false for listings that only compete, because their turn has not come
    incumbent_of: Array  # a number shared by listings that were together and kept their names, or 0
    linked: Array = field(default_factory=_no_pairs)
    unlinked: Array = field(default_factory=_no_pairs)

    @classmethod
    def from_scratch(cls, size: int) -> "Situation":
        return cls(np.ones(size, bool), np.arange(size), np.ones(size, bool), np.zeros(size, np.int64))


@dataclass(frozen=True)
class Doubts:
    a: Array
    b: Array
    score: Array
    reason: Array


@dataclass(frozen=True)
class Matches:
    groups: Array
    score: Array  # of the best pair that holds each listing in its group; -inf if it gained none
    doubts: Doubts


def match(listings: Listings, entries: Array, largest_block: int, situation: Situation) -> Matches:
    a, b = blocking.candidates(entries, situation.unplaced, largest_block)
    judge = _Judge(listings, situation, a, b)
    score = judge.known.values
    plausible = np.flatnonzero(score >= DOUBT)
    plausible = plausible[np.argsort(-score[plausible], kind="stable")]
    a, b, score = a[plausible], b[plausible], score[plausible]

    allowed = ~judge.forbids(a, b, score)
    a, b, score = a[allowed], b[allowed], score[allowed]
    contested = _contested(listings, judge, a, b, score)
    joinable = situation.joinable[a] & situation.joinable[b]
    sure = (score >= MATCH) & ~contested & joinable

    groups = join(situation.groups, situation.linked[:, 0], situation.linked[:, 1], judge.unlinked)
    groups = join(groups, a[sure], b[sure], judge.objects)
    rest = np.flatnonzero((score < MATCH) & ~contested & joinable)
    rest = rest[score[rest] + _by_elimination(listings, situation, groups, a[rest], b[rest]) >= MATCH]
    groups = join(groups, a[rest], b[rest], judge.objects)

    together = groups[a] == groups[b]
    held_by = np.maximum(*(largest(len(listings), rows[together], score[together], -np.inf) for rows in (a, b)))
    open_ = np.flatnonzero(~together & joinable)
    open_ = open_[~_settled(listings, groups, a[open_], b[open_])]
    reason = np.select([score[open_] < MATCH, contested[open_]], ["weak evidence", "close rival"], "conflict in group")
    return Matches(groups, held_by, Doubts(a[open_], b[open_], score[open_], reason))


class _Judge:
    """Scores the candidates once, and any other pair when it is asked about."""

    def __init__(self, listings: Listings, situation: Situation, a: Array, b: Array) -> None:
        self.listings, self.situation = listings, situation
        self.known = Lookup(pair_codes(a, b), self._score(a, b))

    def _score(self, a: Array, b: Array) -> Array:
        incumbent_of = self.situation.incumbent_of
        were_together = (incumbent_of[a] != 0) & (incumbent_of[a] == incumbent_of[b])
        return scores(self.listings, a, b) + np.float32(INCUMBENCY) * were_together

    def score(self, a: Array, b: Array) -> Array:
        score = self.known.get(pair_codes(a, b), np.nan)
        unseen = np.isnan(score)
        score[unseen] = self._score(a[unseen], b[unseen])
        return score

    def unlinked(self, a: Array, b: Array) -> Array:
        return np.isin(pair_codes(a, b), pair_codes(*self.situation.unlinked.T))

    def forbids(self, a: Array, b: Array, score: Array) -> Array:
        provider, name = self.listings.provider, self.listings.whole_name
        two_of_one_provider = (provider[a] == provider[b]) & ((score < DUPLICATE) | (name[a] != name[b]))
        return two_of_one_provider | self.unlinked(a, b)

    def objects(self, a: Array, b: Array) -> Array:
        score = self.score(a, b)
        return (score <= np.float32(CONTRADICTION)) | self.forbids(a, b, score)


def _contested(listings: Listings, judge: _Judge, a: Array, b: Array, score: Array) -> Array:
    """Whether either listing has another candidate from the same provider that is nearly as good, or better.

    The pairs come best first. A rival that is the same hotel listed twice is no rival.
    """
    providers, provider = np.unique(listings.provider, return_inverse=True)
    candidate = np.stack([b, a], axis=1).ravel()
    choice = np.stack([a, b], axis=1).ravel() * len(providers) + provider[candidate]
    order = np.argsort(choice, kind="stable")
    choice, candidate, pair = choice[order], candidate[order], order // 2
    first = np.diff(choice, prepend=-1) != 0
    runner_up = np.flatnonzero(~first)
    leader = np.flatnonzero(first)[first.cumsum()[runner_up] - 1]

    rivals = provider[candidate[runner_up]] != provider[choice[runner_up] // len(providers)]
    rivals[rivals] = judge.objects(candidate[leader[rivals]], candidate[runner_up[rivals]])
    leader, runner_up = pair[leader[rivals]], pair[runner_up[rivals]]
    contested = np.zeros(len(a), bool)
    contested[runner_up] = True
    contested[leader[score[leader] - score[runner_up] < MARGIN]] = True
    return contested


def _by_elimination(listings: Listings, situation: Situation, groups: Array, a: Array, b: Array) -> Array:
    """Points for two listings left alone when nearly all others of their two providers found each other.

    Coordinates settle the matter better, so listings that have them get none.
    """
    points = np.zeros(len(a))
    sizes = np.bincount(groups, minlength=len(groups))
    left_over = (sizes[groups] == 1) & np.isnan(listings.latitude)
    asked = left_over[a] & left_over[b]
    provider = listings.provider
    for one, other in np.unique(np.sort([provider[a[asked]], provider[b[asked]]], axis=0), axis=1).T:
        found = np.concatenate(
            [
                np.isin(groups[(provider == own) & situation.unplaced], groups[provider == partner])
                for own, partner in ((one, other), (other, one))
            ]
        )
        odds = (found.sum() + 1) / ((~found).sum() + PRESUMED_ALONE)
        of_these = asked & np.isin(provider[a], [one, other]) & np.isin(provider[b], [one, other])
        points[of_these] = np.log(odds / USUAL_ODDS).clip(min=0)
    return points


def _settled(listings: Listings, groups: Array, a: Array, b: Array) -> Array:
    """Whether either listing is already with one from the other's provider, which leaves nothing to review."""
    provider = np.unique(listings.provider, return_inverse=True)[1]
    present = Lookup.counting((groups + 1) << 32 | provider)
    asked = [present.get((groups[x] + 1) << 32 | provider[y], 0) for x, y in ((a, b), (b, a))]
    return (asked[0] > 0) | (asked[1] > 0)
