"""The OWL ontology, the schema read from it, and the records that it checks."""
