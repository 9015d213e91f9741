"""The Python API, which the command line and the web app only present."""

from reqgraph.project.api.answering import Answering
from reqgraph.project.api.deciding import Deciding
from reqgraph.project.api.filling import Filling
from reqgraph.project.api.reading import Reading


class Project(Filling, Reading, Deciding, Answering):
    """The project in `folder`, which the first import creates.

    With REQGRAPH_NEO4J_URI set, the graph is in that database and only caches are in the folder.
    Decisions are made as `user`. Sources are named by their path from `root`, which is by default
    the folder's parent.
    """
