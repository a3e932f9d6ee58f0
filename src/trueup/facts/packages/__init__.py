"""Manifests and lockfiles: one module an ecosystem, and `index.py`, which joins them."""
