"""What editors and type checkers see of the package."""

import ast
import dataclasses
import inspect
import re

import pytest

import unknot

RECORDS = [name for name in unknot.__all__ if name.endswith("Result")] + ["Link", "Repair", "Variable"]


def test_type_checkers_see_the_names_that_programs_get():
    imports = [
        node for node in ast.walk(ast.parse(inspect.getsource(unknot))) if isinstance(node, ast.ImportFrom)
    ]
    declared = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert declared == {
        name: getattr(unknot, name).__module__ for name in unknot.__all__ if name != "FORBIDDEN"
    }


@pytest.mark.parametrize("name", RECORDS)
def test_a_docstring_lists_every_field(name):
    record = getattr(unknot, name)
    assert not record.__doc__.startswith(f"{name}(")  # the signature that stands in for a missing one
    # `lower_bound` and `upper_bound` are the public face of the last two.
    fields = {field.name for field in dataclasses.fields(record)} - {"bound", "maximised"}
    assert fields <= set(re.findall(r"\w+", record.__doc__))
