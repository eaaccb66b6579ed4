"""Print tests/reference_vectors.json: what transformers makes of a few texts, in float32."""

import json

import torch
from transformers import AutoModel, AutoTokenizer

MODELS = {
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}
TEXTS = ["Wildfire forces 2,000 to flee 🔥", "my mixtape is ablaze, " * 12]
LAYERS, EVERY = [8, 12], 24

cases = []
for name, revision in MODELS.items():
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModel.from_pretrained(name, revision=revision)
    vectors = []
    for text in TEXTS:
        states = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        pooled = torch.cat([states.hidden_states[layer][0].mean(dim=0) for layer in LAYERS])
        vectors.append([round(value, 4) for value in pooled[::EVERY].tolist()])
    settings = {"model": name, "revision": revision, "layers": LAYERS}
    cases.append({"settings": settings, "texts": TEXTS, "every": EVERY, "vectors": vectors})
print(json.dumps(cases))
