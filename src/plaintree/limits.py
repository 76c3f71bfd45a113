"""Limits, set well above real use, past which plaintree refuses at once."""

MAX_CLASSES = 1_000
MAX_COLUMNS = 100_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_ROWS_IN_MEMORY = 67_000_000  # A row's position takes 26 bits of a sort key.
MAX_LEVELS_IN_BATCHES = 200_000
MAX_NODES = 20_000_000
MAX_MODEL_BYTES = 2_000_000_000
MAX_WEIGHT = 1e100  # Sums of weights must not overflow.
