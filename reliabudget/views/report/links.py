"""Links that carry a whole design, and open the Designer on it."""

import base64
import re
import subprocess
import zlib
from contextlib import suppress
from urllib.parse import parse_qs, quote, unquote, urlsplit

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.files.disk import MOST_BYTES, from_bytes, to_bytes

# Proxies commonly allow 8,000 characters, and a login redirect adds to the address.
LONGEST_LINK = 6_000
# What follows a # passes no proxy, so only browsers limit it.
LONGEST_SITE_LINK = 60_000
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


def without_comments(flow: Workflow) -> Workflow:
    """The design as it may be sent on. A file's comments are its author's own, and JSON has no place for them."""
    return from_bytes(to_bytes(flow, "design.json"), "design.json")


def packed(flow: Workflow) -> str:
    """The design as `design=…`, in characters that are safe in an address and in HTML."""
    data = zlib.compress(to_bytes(without_comments(flow), "design.yaml"), 9)
    return "design=" + base64.urlsafe_b64encode(data).decode().rstrip("=")


def _page(address: str, ending: str) -> str:
    """An address that names a page stays as it is, and any other is a folder's."""
    is_on_disk = address.lower().startswith("file:")
    server = re.sub(r"[?#].*", "", address.strip()) if is_on_disk else _server(address)
    return server if server.lower().endswith(ending) else f"{server}/"


@guarded
def link(
    flow: Workflow,
    *,
    site: str | None = None,
    repo: str | None = None,
    ref: str = "HEAD",
    hub: str | None = None,
    app: str | None = None,
) -> str:
    """A link that opens the Designer on this design. It holds the whole design, but not its file's comments.

    A link to a site has the design after its #, so no host receives it. Any other sends it to the app's host.

    flow: the design.
    site: the address at which the folder from `make site` is published, or its one file's file: address.
    repo: a public repository that holds reliabudget, for Binder. By default, this folder's git remote.
    ref: its branch, tag or commit. By default the one in the address, as in /tree/dev, or else the main one.
    hub: the address of a JupyterHub, or of any page on it, instead of Binder.
    app: the address of a running app, instead of Binder.

    >>> rb.link(rb.example("refund"), site="https://example.org/designer/")
    'https://example.org/designer/#design=...'
    >>> rb.link(rb.example("refund"), repo="https://github.com/owner/name/tree/dev")
    'https://mybinder.org/v2/gh/owner/name/dev?urlpath=...'
    """
    if sum(each is not None for each in (site, repo, hub, app)) > 1:
        raise InputError("A link goes to one place. Give only one of site, repo, hub and app.")
    design, longest = packed(flow), LONGEST_LINK
    if site is not None:
        address, longest = f"{_page(site, '.html')}#{design}", LONGEST_SITE_LINK
    elif app is not None:
        address = f"{_page(app, '.ipynb')}?{design}"
    elif hub is not None:
        address = f"{_HUB_PAGE.sub('', _server(hub))}/hub/user-redirect/{_APP}?{design}"
    elif source := repo or git_remote():
        address = _binder(source, ref, f"{_APP}?{design}")
    else:
        raise InputError(
            "Binder needs a public repository that holds reliabudget, and no git remote names one. Give it."
        )
    if len(address) > longest:
        raise InputError(
            f"This design needs a link of {len(address):,} characters, over the limit of {longest:,}. "
            "Send the workflow file or the report instead."
        )
    return address


def reach_of(address: str) -> str:
    """A warning for a link that no one else can open, and otherwise nothing."""
    scheme, host = urlsplit(address).scheme, urlsplit(address).hostname or ""
    if scheme == "file" or re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?", host):
        return "This link works on this machine only. For anyone else, send the report or the workflow file."
    return ""


def caution(address: str) -> str:
    """What its sender should know of a link."""
    if urlsplit(address).fragment:
        return (
            reach_of(address)
            or "Anyone with the link can read the design. The site's host never receives it."
        )
    return reach_of(address) or "The link holds the whole design, and sends it to whoever hosts the app."


def design_in(query: str, longest: int = LONGEST_SITE_LINK) -> Workflow | None:
    """The design in what follows a link's ? or #, if there is one."""
    tokens = parse_qs(query, keep_blank_values=True).get("design")
    if tokens is None:
        return None
    unpacker, data = zlib.decompressobj(), b""
    if len(tokens[0]) <= longest:
        with suppress(ValueError, zlib.error):
            data = unpacker.decompress(base64.urlsafe_b64decode(tokens[0] + "=="), MOST_BYTES + 1)
    if len(tokens[0]) > longest or len(data) > MOST_BYTES:
        raise InputError(
            "The design in this link is too large to open. Ask the sender for the workflow file."
        )
    if not unpacker.eof:
        raise InputError(
            "This link is damaged, perhaps cut short by a mail or chat program. Ask the sender for it again."
        )
    return from_bytes(data, "The design in this link")
