"""The .cfn format."""
