"""Readers that keep positions."""
