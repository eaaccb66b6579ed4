"""The `finetune` extra: PyTorch and transformers."""

import os
from importlib.util import find_spec

from tweetsift.core.errors import TweetsiftError


def has_extra() -> bool:
    """Call this, or `require_extra`, before importing either."""
    # PyTorch's threads spin as they wait, which is many times slower beside any other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    return all(map(find_spec, ["torch", "transformers"]))


def require_extra(purpose: str) -> None:
    if not has_extra():
        raise TweetsiftError(
            f"{purpose} needs PyTorch and transformers; run "
            '`pip install ".[finetune]"` in the folder that you installed tweetsift from'
        )
