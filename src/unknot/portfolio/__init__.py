"""Bandit policies, and the scheduler that shares work between engines. They know no problem."""
