"""What the formats of cost networks share."""
