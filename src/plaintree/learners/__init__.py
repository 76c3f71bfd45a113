"""The four learners, a page each."""
