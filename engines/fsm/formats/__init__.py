"""Machines to and from the forms that other tools use."""
