"""Engines that work from the cores of a SAT encoding."""
