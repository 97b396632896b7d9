"""Every option that the benchmarks give outspace. A task that is not listed gets the defaults."""

from typing import Any

Settings = dict[str, Any]

# The table's columns, in the paper's setting.
_PAPER_CHAIN: Settings = {"order": 2, "classifier_order": 1, "sweep": 0}
PAPER: dict[str, Settings] = {
    "HW-Small": {**_PAPER_CHAIN},
    "HW-Large": {**_PAPER_CHAIN, "dropout": 0.02, "gate": 4, "top_k": 26},
    "Stress": {**_PAPER_CHAIN, "margin": 12, "dropout": 0.05},
    "Phoneme": {**_PAPER_CHAIN, "margin": 6, "dropout": 0},
    "Chunk": {"order": 2, "classifier_order": 2},
    "POS": {"order": 2, "classifier_order": 2},
    "Scene": {"order": 2, "classifier_order": 1},
}

# The row of the best setting. Chunk, POS and Scene keep the defaults.
BEST: dict[str, Settings] = {
    "HW-Small": {"order": 3, "classifier_order": 3},
    "HW-Large": {"order": 3, "classifier_order": 3},
    "Stress": {"margin": 150, "dropout": 0},
    "Phoneme": {"order": 1, "classifier_order": 1, "margin": 150},
}

# Cascades, on top of the defaults.
MAX_MARGIN_CHAIN: Settings = {"method": "cascade", "levels": (1,)}
CASCADE_2: Settings = {"method": "cascade", "order": 2}
CASCADE_3: Settings = {"method": "cascade", "order": 3}
HIGH_CASCADE: Settings = {"method": "cascade", "order": 4, "tolerance": 0.02}

BACKBONE = "facebook/dinov2-small"

SNAKES: Settings = {"dropout": 0.05}
SNAKE_SEARCH: Settings = {"search": "beam"}  # Greedy search cannot turn a whole snake round.

NO_SEARCH: Settings = {"search": "none"}
PAPER_BEAM: Settings = {"search": "beam", "beam_width": 100, "max_steps": 200}

# The points of each curve in the plot of accuracy against time.
ANYTIME = [NO_SEARCH, *({**PAPER_BEAM, "max_steps": n} for n in (1, 2, 4, 8, 16, 32, 64, 200))]


def quick(options: Settings) -> Settings:
    """One epoch. So little training leaves filters that must be told to prune hard."""
    is_cascade = options.get("method") == "cascade"
    return {**options, "epochs": 1, **({"tolerance": 0.9} if is_cascade else {})}


def spelled(options: Settings) -> str:
    text = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return f"`{text}`" if text else "default options"
