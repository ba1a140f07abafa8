"""What links imply: as they come and go, for one another, and for those of another annotation."""
