"""ReqIF files and archives of them."""

from reqgraph.loaders.reqif.load import read_reqif

__all__ = ["read_reqif"]
