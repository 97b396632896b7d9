"""Every option that the benchmarks give outspace. A task that is not listed gets the defaults."""

from typing import Any

from outspace.features.presets import PRESETS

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

# Beyond the preset for chunks. Column 1 is the part of speech.
_MORE_TEMPLATES = """
cost: norm[-2] + norm[-1]; cost: norm[1] + norm[2]; cost: norm[-1] + norm[1]
cost: norm[-1] + word[-1,1]; cost: norm[1] + word[1,1]; cost: norm[-1] + word[0,1]
cost: word[0,1] + norm[1]; cost: word[-1,1] + word[1,1]; cost: word[-1,1] + norm[0] + word[1,1]
cost: word[3,1]; cost: word[-3,1]; cost: word[1,1] + word[2,1] + word[3,1]
cost: norm[0] + word[1,1] + word[2,1]; cost: word[-2,1] + word[-1,1] + norm[0]
cost: suffix4[0]; cost: suffix1[0]; cost: prefix3[0]; cost: suffix3[-1]; cost: suffix3[1]
cost: shape[-1]; cost: shape[1]; cost: suffix2[0] + word[0,1]
edge: norm[-1]; edge: word[-1,1] + word[0,1]; edge: word[0,1] + word[1,1]
edge: norm[1]; edge: word[1,1]; edge: suffix3[0]
"""
_CHUNK_TEMPLATES = [*PRESETS["chunk"], *_MORE_TEMPLATES.strip().replace("; ", "\n").splitlines()]

# The row of the best setting. POS and Scene keep the defaults.
BEST: dict[str, Settings] = {
    "HW-Small": {"order": 3, "classifier_order": 3},
    "HW-Large": {"order": 3, "classifier_order": 3},
    "Stress": {"margin": 150, "dropout": 0},
    "Phoneme": {"order": 1, "classifier_order": 1, "margin": 150},
    "Chunk": {"features": _CHUNK_TEMPLATES, "dropout": 0.35},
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
    shown = {k: f"[{len(v)} templates]" if k == "features" else repr(v) for k, v in options.items()}
    text = ", ".join(f"{name}={value}" for name, value in shown.items())
    return f"`{text}`" if text else "default options"
