"""Learn from a table that is never all in memory: a split needs only counts, and counts add up.

1. `survey` sums up each column, and `encoder` turns that into a schema and bins.
2. The rows are encoded once, and kept by a store: `local` on disk, `cluster` on Dask's workers.
3. `growing` asks the store for the counts of each level (`counting`), and `scoring` hands them
   to the in-memory engine's search.
"""
