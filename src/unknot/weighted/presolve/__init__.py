"""Making a problem smaller before any engine runs, and mapping its solutions back."""
