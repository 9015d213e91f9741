"""The pages. They only read: their forms are sent to the API."""

from reqgraph.web.pages import home, importing, items, matrices, ontology, query, queue

ROUTERS = tuple(m.router for m in (home, importing, queue, ontology, items, matrices, query))
