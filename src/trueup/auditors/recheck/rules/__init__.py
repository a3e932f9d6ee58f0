"""The rules of `trueup recheck`."""
