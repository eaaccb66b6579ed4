"""Deal the labelled rows into folds, and keep them there as rows are added."""

from collections import Counter

import numpy as np

from tweetsift.core.arrays import Ints, Marks
from tweetsift.core.dealing import deal
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import HOLDOUT, Labels
from tweetsift.data.settings import Split

# With fewer groups a fold than this, spreading each class would leave some folds empty.
_GROUPS_TO_STRATIFY = 10
# A stratified hold-out may miss its size by this share of it.
_HOLDOUT_SLACK = 0.1


def deal_folds(strata: Ints, groups: Ints, split: Split, seed: int) -> Ints:
    """Where there are fewer groups than folds, each group is a fold."""
    return _deal_around(_holdout(strata, groups, split, seed), strata, groups, split, seed)


def deal_named_groups(strata: Ints, groups: Ints, split: Split, seed: int) -> Ints:
    few = len(np.unique(groups)) < _GROUPS_TO_STRATIFY * split.folds
    strata = np.zeros_like(strata) if few else strata
    held = _holdout(strata, groups, split, seed)
    if split.holdout and (few or abs(held.mean() / split.holdout - 1) > _HOLDOUT_SLACK):
        held = _nearest_groups(groups, split.holdout * len(groups), seed)
    return _deal_around(held, strata, groups, split, seed)


def _holdout(strata: Ints, groups: Ints, split: Split, seed: int) -> Marks:
    if split.holdout is None:
        return np.zeros(len(strata), dtype=bool)
    shares = [1 - split.holdout, split.holdout]
    return np.asarray(deal(strata, groups, shares, seed, large_first=False) == 1)


def _deal_around(held: Marks, strata: Ints, groups: Ints, split: Split, seed: int) -> Ints:
    folds = np.full(len(strata), HOLDOUT)
    folds[~held] = deal(strata[~held], groups[~held], [1.0] * split.folds, seed)
    return folds


def _nearest_groups(groups: Ints, wanted: float, seed: int) -> Marks:
    """The rows of whole groups that come near the `wanted` number and leave two groups out."""
    sizes = Counter(groups.tolist())
    most = len(sizes) - 2
    if most < 1:
        raise TweetsiftError(
            f"{len(sizes)} group(s) are too few for split.holdout, which needs one to hold out "
            "and two to train on; set it to null in params.yaml"
        )
    shuffled = np.random.default_rng(seed).permutation(list(sizes)).tolist()
    fitting: list[int] = []
    rest, room = [], wanted
    for group in sorted(shuffled, key=lambda group: -sizes[group]):
        if sizes[group] <= room and len(fitting) < most:
            fitting.append(group)
            room -= sizes[group]
        else:
            rest.append(group)
    choices = [fitting, [*fitting, rest[-1]], *([group] for group in rest)]
    allowed = (choice for choice in choices if 0 < len(choice) <= most)
    return np.isin(groups, min(allowed, key=lambda c: abs(sum(sizes[g] for g in c) - wanted)))


def extend_folds(folds: Ints, strata: Ints, groups: Ints, split: Split) -> Ints:
    """Each row past the end of `folds` joins its group, or else the part with least of its kind."""
    held = split.holdout or 0.0
    shares = dict.fromkeys(range(split.folds), (1 - held) / split.folds)
    shares |= {HOLDOUT: held} if held else {}
    extended = folds.tolist()
    fold_of = dict(zip(groups.tolist(), extended, strict=False))
    sizes, counts = Counter(extended), Counter(zip(strata.tolist(), extended, strict=False))
    added = zip(strata[len(folds) :].tolist(), groups[len(folds) :].tolist(), strict=True)
    for stratum, group in added:
        fullness = [(counts[stratum, f] / share, sizes[f], f) for f, share in shares.items()]
        fold = fold_of.setdefault(group, min(fullness)[-1])
        counts[stratum, fold] += 1
        sizes[fold] += 1
        extended.append(fold)
    return np.array(extended, dtype=np.int64)


def check_folds(labels: Labels, files: str) -> None:
    """A rare class may be missing from a fold, but every fold needs something to learn from."""
    splits = labels.fold_splits()
    if len(splits) > 1 and all(
        len(np.unique(np.packbits(labels.truth[rows], axis=1), axis=0)) > 1 for rows, _ in splits
    ):
        return
    if labels.group_names is not None:
        held = "split.holdout's and " if len(labels.holdout_rows) else ""
        raise TweetsiftError(
            f"{files}: {len(labels.group_names):,} group(s) are too few, or too much alike: with "
            f"{held}any one left out, the others must still hold two classes"
        )
    raise TweetsiftError(
        f"{files}: too few different texts to cross-validate; at least two classes need two "
        "each (three with split.holdout), and a text and its near copies count as one"
    )


def small_classes(labels: Labels, split: Split) -> dict[str, int]:
    """The classes that have too few different texts to be in every fold, and how many they have."""
    parts = split.folds + (split.holdout is not None)
    return {name: n for name, n in _spread(labels, labels.repeats).items() if n < parts}


def classes_of_one_group(labels: Labels) -> list[str]:
    return [name for name, count in _spread(labels, labels.groups).items() if count == 1]


def _spread(labels: Labels, numbers: Ints) -> dict[str, int]:
    """How many different `numbers` each class's rows have."""
    rows, codes = np.nonzero(labels.truth)
    distinct = np.unique(codes * len(labels) + numbers[rows]) // len(labels)
    counts = np.bincount(distinct, minlength=len(labels.task.classes)).tolist()
    return dict(zip(labels.task.classes, counts, strict=True))
