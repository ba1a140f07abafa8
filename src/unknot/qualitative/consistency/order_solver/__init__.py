"""A SAT solver for the order of end points, which proves repairs of small, dense, disjunctive networks.

Transitivity is built in: four word operations take the place of the thousands of clauses that an
ordinary solver would watch for each atom.
"""
