"""Implicit hitting sets over any oracle. This package knows only components, levels and cores."""
