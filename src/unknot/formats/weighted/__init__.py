"""Formats of weighted CSPs."""
