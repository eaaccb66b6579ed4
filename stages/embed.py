"""Export one pretrained encoder, and run every text through it."""

from tweetsift.core import paths, storage
from tweetsift.core.cache import TextCache
from tweetsift.families.encoder.layout import ENCODERS
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params, name: str) -> None:
    encoder, output = paths.MODELS / ENCODERS / name, paths.VECTORS / f"{name}.parquet"
    if not params.encoder_head.enabled:
        storage.mark_idle(encoder, output)
        return
    texts = storage.read_column(paths.cleaned("encoder"), "text")
    if not params.encoders[name].suits(len(texts)):
        print(f"Left {name} out: there are more labelled rows than encoders.{name}.max_rows")
        storage.mark_idle(encoder, output)
        return
    from tweetsift.families.encoder.export import export_encoder
    from tweetsift.families.encoder.frozen import mean_vectors

    with storage.whole_folder(encoder) as folder:
        export_encoder(name, params.encoders[name], folder)
    storage.write_matrices(
        output, {"vector": mean_vectors(encoder, texts, TextCache.of_workspace())}
    )


if __name__ == "__main__":
    run_stage(main)
