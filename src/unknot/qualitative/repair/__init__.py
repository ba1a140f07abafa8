"""The engines that look for the lightest repair."""
