"""Sizes beyond which outspace refuses quickly instead of exhausting the machine."""

MAX_LINE_LENGTH = 16_000_000  # characters
MAX_SITES = 1_000_000  # tokens in a sentence, cells in a grid
MAX_LABELS = 4_000
MAX_TREEBANK_TAGS = 50_000  # combinations of UPOS, XPOS and features
MAX_ORDER = 8
MAX_TREE_DEPTH = 10_000
MAX_IMAGE_PIXELS = 64_000_000
MAX_MODEL_BYTES = 2_000_000_000  # unpacked
# The most that a model file can ask for. Only the caller can ask for more.
MAX_LOADED = {"beam_width": 256, "top_k": 64, "epochs": 200}
