"""What a running server holds, and who is asking."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from reqgraph.project.accounts import Role, User
from reqgraph.project.project import Project
from reqgraph.web.jobs import Jobs
from reqgraph.web.reranking import Reranking
from reqgraph.web.uploads import Uploads


@dataclass(frozen=True)
class Site:
    """`cookie` is named for the project, since servers on one host share their cookies."""

    project: Project
    jobs: Jobs
    uploads: Uploads
    reranking: Reranking
    cookie: str


class Caller(NamedTuple):
    """`project` decides in the user's name."""

    user: User
    project: Project
    site: Site


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def signed_out(why: str) -> HTTPException:
    return HTTPException(401, why, {"WWW-Authenticate": "Bearer"})


def _needing(role: Role) -> Callable[..., Caller]:
    def caller(request: Request, bearer: Bearer) -> Caller:
        site = site_of(request)
        if bearer:
            user = site.project.users.by_token(bearer.credentials)
        else:
            user = site.project.users.by_session(request.cookies.get(site.cookie, ""))
        if user is None:
            raise signed_out("Sign in, or send a valid token as `Authorization: Bearer TOKEN`.")
        if not user.may(role):
            raise HTTPException(403, f"This needs the role {role}, and {user.name} is {user.role}.")
        return Caller(user, site.project.as_user(user.name), site)

    return caller


Viewer = Annotated[Caller, Depends(_needing("viewer"))]
Reviewer = Annotated[Caller, Depends(_needing("reviewer"))]
Admin = Annotated[Caller, Depends(_needing("admin"))]
