import pytest

from plaintree.batch import backend, growing, local
from plaintree.read import parquet


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Many batches, chunks and passes, as a large table would have."""
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1_000)
    monkeypatch.setattr(local, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(growing, "HISTOGRAM_BYTES", 20_000)


@pytest.fixture(autouse=True)
def never_gathered(monkeypatch):
    """auto would learn such small tables in memory, and these tests are of the batch grower."""
    monkeypatch.setattr(backend, "SMALL_CELLS", 0)
