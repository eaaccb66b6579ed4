"""Deal groups of rows into stratified parts."""

import numpy as np

from tweetsift.core.arrays import Ints


def deal(
    labels: Ints, groups: Ints, shares: list[float], seed: int, large_first: bool = True
) -> Ints:
    """Give each row a part, keeping groups whole and each class spread as `shares` asks.

    scikit-learn's StratifiedGroupKFold has only equal parts and is slow with many groups.
    """
    _, group_of_row = np.unique(groups, return_inverse=True)
    votes = np.zeros((group_of_row.max() + 1, labels.max() + 1), dtype=np.int64)
    np.add.at(votes, (group_of_row, labels), 1)
    sizes, majority = votes.sum(axis=1), votes.argmax(axis=1)

    order = np.random.default_rng(seed).permutation(len(sizes))
    if large_first:
        # The small groups can then even out what the large ones leave. A hold-out does without,
        # or it would get the same large groups whatever the seed.
        order = order[np.argsort(-sizes[order], kind="stable")]
    fullness = [[0.0] * len(shares) for _ in range(votes.shape[1])]
    part_of_group = np.empty(len(sizes), dtype=np.int64)
    for group, size, label in zip(
        order.tolist(), sizes[order].tolist(), majority[order].tolist(), strict=True
    ):
        # Judged with half of the group in it, a small part does not take more than its share.
        after = [
            full + size / share / 2 for full, share in zip(fullness[label], shares, strict=True)
        ]
        part = after.index(min(after))
        fullness[label][part] += size / shares[part]
        part_of_group[group] = part
    return part_of_group[group_of_row]
