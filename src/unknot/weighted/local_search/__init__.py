"""Engines that find good solutions and prove nothing."""
