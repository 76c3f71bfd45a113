"""A page in the browser on which a tree is grown by hand, and the server behind it."""
