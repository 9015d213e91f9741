"""The AOC-poset, which groups requirements by the code that they share."""
