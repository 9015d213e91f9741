"""A domain ontology in OWL, RDFS or SKOS."""

from reqgraph.loaders.domain.features import read_domain

__all__ = ["read_domain"]
