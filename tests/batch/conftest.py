import pytest

from plaintree.batch import growing, local
from plaintree.read import parquet


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Many batches, chunks and passes, as a large table would have."""
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1_000)
    monkeypatch.setattr(local, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(growing, "HISTOGRAM_BYTES", 20_000)
