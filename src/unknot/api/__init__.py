"""The library's entry points: run the engines, recheck the answer, and return a result."""
