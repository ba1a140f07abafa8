"""Policies that choose between strategies, and the portfolio that runs engines. They know no problem."""
