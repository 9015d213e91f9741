"""The HTTP API: the use cases of `Project`, as the command line calls them."""

from reqgraph.web.api import deciding, jobs, querying, reading, users

ROUTERS = (reading.router, deciding.router, querying.router, jobs.router, users.router)
