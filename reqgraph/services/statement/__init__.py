"""A requirement's wording, read by rules: its parts, its EARS pattern and its faults."""

from reqgraph.services.statement.conditions import Condition
from reqgraph.services.statement.parsed import parse
from reqgraph.services.statement.parts import Statement
from reqgraph.services.statement.patterns import Ears, ears
from reqgraph.services.statement.quantities import Quantity
from reqgraph.services.statement.wording import Fault, faults

__all__ = ["Condition", "Ears", "Fault", "Quantity", "Statement", "ears", "faults", "parse"]
