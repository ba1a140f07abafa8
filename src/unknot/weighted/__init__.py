"""Weighted constraint satisfaction problems, and the engines that minimise them."""
