"""OWL-Time and GeoSPARQL, in Turtle or N-Triples."""
