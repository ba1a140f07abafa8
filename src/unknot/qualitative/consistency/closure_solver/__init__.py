"""The complete solver for any calculus: clause learning over algebraic closure."""
