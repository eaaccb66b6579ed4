"""One module for each stage of dvc.yaml. Run one with `python -m stages.<name>`."""

import sys
from importlib.util import find_spec

if not all(map(find_spec, ["dvc", "openvino", "tokenizers"])):
    sys.exit(
        f"error: {sys.executable} lacks the pipeline's packages; activate the environment "
        "(`. .venv/bin/activate`), or run `make repro` or `tweetsift dvc repro`"
    )
