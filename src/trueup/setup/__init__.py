"""`trueup init`: the patch that sets trueup up in a repository."""
