"""The methods of `Project`, a group to a module."""
