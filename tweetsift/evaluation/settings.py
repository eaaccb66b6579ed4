"""The `evaluate` section of params.yaml."""

from tweetsift.core.settings import Count, Section


class Evaluate(Section):
    examples: Count = 10
    top_tokens: Count = 15
