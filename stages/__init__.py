"""One module for each stage of dvc.yaml. Run one with `python -m stages.<name>`."""

import sys
from importlib.util import find_spec

if not all(map(find_spec, ["tweetsift", "dvc", "openvino", "tokenizers"])):
    sys.exit(
        f"error: {sys.executable} lacks the pipeline's packages; activate the environment "
        "(`. .venv/bin/activate`), or run `make repro` or `tweetsift dvc repro`"
    )
if not find_spec("tweetsift.workspace.stage"):
    sys.exit(
        "error: this workspace needs a newer tweetsift; install it, and run `tweetsift upgrade`"
    )
