"""Writing repairs back into the file that they were found in."""
