"""What `trueup github` does on a runner."""
