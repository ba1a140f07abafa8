"""The .wcsp format."""
