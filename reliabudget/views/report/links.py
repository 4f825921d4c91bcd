"""Links that carry a whole design, and open the app on it."""

import base64
import binascii
import re
import subprocess
import zlib
from urllib.parse import parse_qs, quote, unquote, urlsplit

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.files.disk import MOST_BYTES, from_bytes, to_bytes

# Proxies commonly allow 8,000 characters, and a login redirect adds to the address.
LONGEST_LINK = 6_000
_APP = "voila/render/notebooks/app.ipynb"
# What GitLab, GitHub, Gitea and Bitbucket add to a repository's address for one of its pages.
_REPOSITORY_PAGE = re.compile(
    r"(?P<repository>(?:\w+://)?[^/]+\.[^/]+/[^/]+/.+?|[\w-]+/[\w.-]+)(?:/-)?"
    r"/(?P<view>tree|blob|commits?|releases/tag|src/(?:branch|tag|commit))/(?P<rest>.+)"
)
_BITBUCKET_PAGE = re.compile(r"(?P<repository>.*\bbitbucket\.org/[^/]+/[^/]+)/(?P<view>src)/(?P<rest>.+)")
_HUB_PAGE = re.compile(r"(?<!/)/(hub(?!/hub\b)|user|user-redirect)(/.*)?$")


def git_remote() -> str:
    """The address of this folder's `origin`, without any password or token in it. Empty if there is none."""
    try:
        found = subprocess.run(
            ["git", "remote", "get-url", "origin"], capture_output=True, text=True, check=False
        )
        return "https://{}/{}".format(*_host_and_path(found.stdout))
    except (OSError, InputError):
        return ""


def _host_and_path(repo: str) -> tuple[str, str]:
    address = repo.strip().rstrip("/").removesuffix(".git")
    if re.fullmatch(r"[\w-]+/[\w.-]+", address):
        return "github.com", address
    found = re.fullmatch(r"(?:(\w+)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(:\d+(?=/))?[:/]([\w./~-]+)", address)
    if not found:
        raise InputError(
            "That is not the address of a repository. Give its https address, or owner/name on GitHub."
        )
    scheme, host, port, path = found.groups()
    return re.sub(r"^www\.(?=git(hub|lab)\.com$)", "", host.lower()) + (
        port if port and scheme in ("http", "https") else ""
    ), path


def _repository_and_ref(address: str, ref: str) -> tuple[str, str]:
    """An address as copied from a browser may name a branch. A `ref` that was given comes first."""
    address = re.sub(r"[?#].*", "", address.strip()).rstrip("/")
    page = _REPOSITORY_PAGE.fullmatch(address) or _BITBUCKET_PAGE.fullmatch(address)
    if not page:
        return address.partition("/-/")[0], ref
    if ref != "HEAD":
        return page["repository"], ref
    named = page["rest"].rpartition("/")[0] if page["view"] == "blob" else page["rest"]
    if "/" in named:
        raise InputError(
            f"{quoted(named)} in that address may be a branch, or a branch and a folder. "
            "End the address at the branch, and write any / in its name as %2F."
        )
    return page["repository"], unquote(named) or ref


def _binder(address: str, ref: str, page: str) -> str:
    repo, ref = _repository_and_ref(address, ref)
    host, path = _host_and_path(repo)
    providers = {
        "github.com": f"gh/{'/'.join(path.split('/')[:2])}",
        "gitlab.com": f"gl/{quote(path, safe='')}",
    }
    source = providers.get(host, f"git/{quote(f'https://{host}/{path}', safe='')}")
    return f"https://mybinder.org/v2/{source}/{quote(ref, safe='')}?urlpath={quote(page, safe='')}"


def _server(address: str) -> str:
    found = re.fullmatch(r"(https?://)(?:[^/]*@)?([^\s/?#]+[^\s?#]*)([?#].*)?", address.strip())
    if not found:
        raise InputError(f"{quoted(address)} is not a web address. Start it with https:// or http://.")
    return found[1] + found[2].rstrip("/")


@guarded
def link(
    flow: Workflow,
    *,
    repo: str | None = None,
    ref: str = "HEAD",
    hub: str | None = None,
    app: str | None = None,
) -> str:
    """A link that opens the app on this design. It holds the whole design, and sends it to whoever hosts the app.

    flow: the design.
    repo: a public repository that holds reliabudget, for Binder. By default, this folder's git remote.
    ref: its branch, tag or commit. By default the one in the address, as in /tree/dev, or else the main one.
    hub: the address of a JupyterHub, or of any page on it, instead of Binder.
    app: the address of a running app, instead of Binder.

    >>> rb.link(rb.example("refund"), repo="https://github.com/owner/name/tree/dev")
    'https://mybinder.org/v2/gh/owner/name/dev?urlpath=...'
    """
    if sum(each is not None for each in (repo, hub, app)) > 1:
        raise InputError("A link goes to one place. Give only one of repo, hub and app.")
    query = "?design=" + base64.urlsafe_b64encode(
        zlib.compress(to_bytes(flow, "design.yaml"), 9)
    ).decode().rstrip("=")
    if app is not None:
        address = f"{_server(app)}{'' if urlsplit(app).path.endswith('.ipynb') else '/'}{query}"
    elif hub is not None:
        address = f"{_HUB_PAGE.sub('', _server(hub))}/hub/user-redirect/{_APP}{query}"
    elif source := repo or git_remote():
        address = _binder(source, ref, _APP + query)
    else:
        raise InputError(
            "Binder needs a public repository that holds reliabudget, and no git remote names one. Give it."
        )
    if len(address) > LONGEST_LINK:
        raise InputError(
            f"This design needs a link of {len(address):,} characters, over the limit of {LONGEST_LINK:,}. "
            "Send the workflow file or the report instead."
        )
    return address


def reach_of(address: str) -> str:
    """A warning for a link that no one else can open, and otherwise nothing."""
    host = urlsplit(address).hostname or ""
    if re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?", host):
        return "This link works on this machine only. For anyone else, send the report or the workflow file."
    return ""


def design_in(query: str) -> Workflow | None:
    """The design in a link's query, if it has one."""
    tokens = parse_qs(query, keep_blank_values=True).get("design")
    if tokens is None:
        return None
    unpacker, data = zlib.decompressobj(), b""
    try:
        if len(tokens[0]) <= LONGEST_LINK:
            data = unpacker.decompress(base64.urlsafe_b64decode(tokens[0] + "=="), MOST_BYTES + 1)
    except (binascii.Error, ValueError, zlib.error):
        pass
    if len(tokens[0]) > LONGEST_LINK or len(data) > MOST_BYTES:
        raise InputError(
            "The design in this link is too large to open. Ask the sender for the workflow file."
        )
    if not unpacker.eof:
        raise InputError(
            "This link is damaged, perhaps cut short by a mail or chat program. Ask the sender for it again."
        )
    return from_bytes(data, "The design in this link")
