"""What a tree holds. A fact is a function of a `Tree`, worked out on first use and only once."""
