"""Cross-validate a head on each encoder's vectors, then refit it on every labelled row."""

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.labels import Labels


def main(params: Params) -> None:
    remove_leftovers(params)
    if not params.encoder_head.enabled:
        storage.mark_idle(paths.MODELS / paths.HEADS, paths.probabilities("encoder"))
        return
    from tweetsift.families.encoder.training import train_heads

    # The cascade asks its members in this order.
    vectors = {
        name: storage.read_matrices(paths.VECTORS / f"{name}.parquet")["vector"]
        for name in sorted(params.encoders, key=cost)
    }
    heads, members = train_heads(
        vectors, Labels.load(paths.LABELS), params.encoder_head, params.seed
    )
    with storage.whole_folder(paths.MODELS / paths.HEADS) as folder:
        for name, head in heads.items():
            head.save(folder / f"{name}.safetensors")
    storage.write_matrices(paths.probabilities("encoder"), members)


def cost(name: str) -> int:
    return int(storage.read_json(paths.MODELS / paths.ENCODERS / name / "encoder.json")["cost"])


def remove_leftovers(params: Params) -> None:
    """DVC keeps the outputs of an encoder that left params.yaml, and would hash them as inputs."""
    for folder in (paths.VECTORS, paths.MODELS / paths.ENCODERS):
        for path in folder.iterdir():
            if path.stem not in params.encoders:
                storage.remove(path)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
