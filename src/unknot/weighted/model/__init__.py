"""The user's cost network, its costs as integers, and the result of solving it."""
