"""Implicit hitting sets (IHS)."""
