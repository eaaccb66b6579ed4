"""Export one pretrained encoder, and run every text through it."""

import sys

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.progress import bar


def main(params: Params, name: str) -> None:
    encoder, output = paths.MODELS / paths.ENCODERS / name, paths.VECTORS / f"{name}.parquet"
    if not params.encoder_head.enabled:
        storage.mark_idle(encoder, output)
        return
    from tweetsift.families.encoder.export import export_encoder
    from tweetsift.families.encoder.frozen import FrozenEncoder

    with storage.whole_folder(encoder) as folder:
        export_encoder(name, params.encoders[name], folder)
    texts = storage.column(storage.read_table(paths.cleaned("encoder")), "text")
    with bar(f"Encoding with {name}", "texts", len(texts)) as progress:
        vectors = FrozenEncoder(encoder).encode(texts, progress.update)
    storage.write_matrices(output, {"vector": vectors})


if __name__ == "__main__":
    with one_line_errors():
        main(load_params(), sys.argv[1])
