import pytest

from plaintree.batch import growing, local, reading


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Many batches, chunks and passes, as a large table would have."""
    monkeypatch.setattr(reading, "BATCH_CELLS", 1_000)
    monkeypatch.setattr(local, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(growing, "HISTOGRAM_BYTES", 20_000)
