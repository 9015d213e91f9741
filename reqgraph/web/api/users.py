"""Signing in, and who may."""

from fastapi import Request, Response

from reqgraph.errors import ReqgraphError
from reqgraph.project.accounts import SESSION_SECONDS, Issued, Role, User
from reqgraph.web.api.shapes import Api, Body, Page, Paged
from reqgraph.web.site import Admin, Caller, Viewer, signed_out, site_of

router = Api("Users")


class SigningIn(Body):
    token: str


class Named(Body):
    name: str


class Member(Named):
    role: Role


@router.post("/api/session", status_code=204)
def sign_in(request: Request, asked: SigningIn) -> Response:
    """Trade a token for a browser's cookie."""
    site, token, response = site_of(request), asked.token.strip(), Response(status_code=204)
    if site.project.users.by_token(token) is None:
        raise signed_out("That token is not valid. An admin can make you a new one.")
    secret, secure = site.project.users.open_session(token), request.url.scheme == "https"
    response.set_cookie(site.cookie, secret, SESSION_SECONDS, secure=secure, httponly=True)
    return response


@router.delete("/api/session", status_code=204)
def sign_out(request: Request) -> Response:
    """End the browser's session."""
    site, response = site_of(request), Response(status_code=204)
    site.project.users.close_session(request.cookies.get(site.cookie, ""))
    response.delete_cookie(site.cookie)
    return response


@router.json("GET", "/me")
def me(caller: Viewer) -> User:
    """Whose token this is."""
    return caller.user


@router.json("GET", "/users")
def users(caller: Admin, window: Paged) -> Page[User]:
    """Everyone who has or had a token."""
    return window.of(caller.project.users.all())


@router.json("POST", "/users", 201)
def add_user(caller: Admin, asked: Member) -> Issued:
    """Add a user. The token is shown only now."""
    return caller.project.users.add(asked.name, asked.role)


@router.json("POST", "/users/renew")
def renew_token(caller: Admin, asked: Named) -> Issued:
    """A new token in place of the old one."""
    return caller.project.users.renew(_another(caller, asked.name))


@router.json("POST", "/users/revoke")
def revoke_token(caller: Admin, asked: Named) -> User:
    """End a user's token and sessions."""
    return caller.project.users.revoke(_another(caller, asked.name))


@router.json("POST", "/users/role")
def set_role(caller: Admin, asked: Member) -> User:
    """Change a user's role."""
    return caller.project.users.set_role(_another(caller, asked.name), asked.role)


def _another(caller: Caller, name: str) -> str:
    """So that the last admin cannot lock everyone out."""
    if name.lower() == caller.user.name.lower():
        raise ReqgraphError("Your own account is changed by another admin, or `reqgraph user`.")
    return name
