"""Draw accuracy against speed. Runs in the peers' environment."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

points = json.loads(Path(sys.argv[1]).read_text())
ours = [point for point in points if point["name"].startswith(("tweetsift", "--"))]
figure = Figure((7.5, 4), layout="constrained")
axes = figure.subplots()
axes.plot([point["rate"] for point in ours], [point["accuracy"] for point in ours], "o-")
for point in points:
    place = point["rate"], point["accuracy"]
    if point not in ours:
        axes.plot(*place, "s", color="dimgray")
    offset = (-20, 7) if point is ours[0] else (6, 3)
    axes.annotate(point["name"], place, offset, textcoords="offset points", fontsize=9)
axes.set(xscale="log", xlabel="texts a second, on two cores", ylabel="accuracy on disaster tweets")
axes.margins(0.12)
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(sys.argv[2], dpi=110)
print("null")
