"""The user's network, and the results of the commands on it."""
