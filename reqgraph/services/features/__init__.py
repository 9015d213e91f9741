"""Requirements aligned to the domain ontology, and the changes that the texts suggest."""
