"""Results for people: terminal text, the HTML page and plots."""
