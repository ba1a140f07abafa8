"""What both problems share: errors, costs, the clock, results and the compiler set-up."""
