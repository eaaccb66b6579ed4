"""The `submit` section of params.yaml."""

from tweetsift.core.settings import Name, Section


class Submit(Section):
    id_column: Name = "id"
    label_column: Name = "target"
