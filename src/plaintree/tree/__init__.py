"""The fitted model, its routing rule and its file. Nothing here knows how it was learned."""
