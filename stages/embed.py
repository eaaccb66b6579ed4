"""Export one pretrained encoder, and run every text through it."""

from tweetsift.core import paths, storage
from tweetsift.core.cache import TextCache
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.layout import ENCODERS
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params, name: str) -> None:
    encoder, output = paths.MODELS / ENCODERS / name, paths.VECTORS / f"{name}.parquet"
    if not params.encoder_head.enabled:
        storage.mark_idle(encoder, output)
        return
    cleaned, settings = storage.read_column(paths.cleaned("encoder"), "text"), params.encoders[name]
    if not settings.suits(len(cleaned)):
        print(f"Left {name} out: there are more labelled rows than encoders.{name}.max_rows")
        storage.mark_idle(encoder, output)
        return
    from tweetsift.families.encoder.bulk import mean_vectors, on_device
    from tweetsift.families.encoder.export import export_encoder
    from tweetsift.families.encoder.frozen import FrozenEncoder

    with storage.whole_folder(encoder) as folder:
        export_encoder(name, settings, folder)
    texts = Texts.without_keywords(cleaned, TextCache.of_workspace())
    runner = on_device(FrozenEncoder(encoder), settings, params.encoder_head.device, texts)
    storage.write_matrices(output, {"vector": mean_vectors(runner, texts)})


if __name__ == "__main__":
    run_stage(main)
