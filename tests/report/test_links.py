import base64
import random
import subprocess
import zlib
from urllib.parse import parse_qs, urlsplit

import pytest

import reliabudget as rb
from reliabudget.views.report.links import caution, design_in, reach_of

FLOW = rb.example("refund").replace(name='Ünï <b> & "q" 請求')


def test_a_binder_link_carries_the_design_to_the_app():
    link = urlsplit(rb.link(FLOW, repo="owner/name", ref="release/1"))
    assert (link.netloc, link.path) == ("mybinder.org", "/v2/gh/owner/name/release%2F1")
    page = urlsplit(parse_qs(link.query)["urlpath"][0])
    assert page.path == "voila/render/notebooks/app.ipynb"
    assert design_in(page.query) == FLOW


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:owner/name.git", "gh/owner/name"),
        ("https://user:secret@github.com/owner/name.git", "gh/owner/name"),
        ("ssh://git@gitlab.com:22/group/sub/name", "gl/group%2Fsub%2Fname"),
        ("https://git.example.org:8443/a/b/", "git/https%3A%2F%2Fgit.example.org%3A8443%2Fa%2Fb"),
    ],
)
def test_the_repository_comes_from_the_remote_without_its_password(remote, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    with pytest.raises(rb.InputError, match="no git remote"):
        rb.link(FLOW)
    subprocess.run(["git", "remote", "add", "origin", remote], check=True)
    assert rb.link(FLOW).startswith(f"https://mybinder.org/v2/{expected}/HEAD?")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/owner/name/tree/dev", "gh/owner/name/dev"),
        ("https://www.github.com/owner/name/tree/dev/?tab=readme#top", "gh/owner/name/dev"),
        ("owner/name/tree/dev", "gh/owner/name/dev"),
        ("github.com/owner/name/blob/dev/README.md", "gh/owner/name/dev"),
        ("https://github.com/owner/name/commit/97f9e44", "gh/owner/name/97f9e44"),
        ("https://github.com/owner/name/releases/tag/v1.0", "gh/owner/name/v1.0"),
        ("https://github.com/owner/name/tree/release%2F1", "gh/owner/name/release%2F1"),
        ("https://github.com/owner/tree/issues", "gh/owner/tree/HEAD"),
        ("https://gitlab.com/group/sub/name/-/tree/dev?ref_type=heads", "gl/group%2Fsub%2Fname/dev"),
        ("https://gitlab.com/group/name/-/issues", "gl/group%2Fname/HEAD"),
        ("https://git.example.org/a/b/-/tree/dev", "git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/dev"),
        ("https://git.example.org/a/b/src/branch/dev", "git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/dev"),
        ("https://bitbucket.org/a/b/src/dev/", "git/https%3A%2F%2Fbitbucket.org%2Fa%2Fb/dev"),
    ],
)
def test_a_repository_as_a_browser_shows_it(address, expected):
    assert rb.link(FLOW, repo=address).startswith(f"https://mybinder.org/v2/{expected}?")


def test_a_branch_that_may_be_a_folder_is_questioned_unless_the_ref_is_given():
    address = "https://github.com/owner/name/tree/dev/docs"
    with pytest.raises(rb.InputError, match="a branch and a folder"):
        rb.link(FLOW, repo=address)
    assert "/gh/owner/name/dev?" in rb.link(FLOW, repo=address, ref="dev")


@pytest.mark.parametrize("root", ["https://hub.example.org", "https://user", "https://example.org/jupyter"])
@pytest.mark.parametrize("page", ["", "/hub/home?x=1", "/user/ann/lab", "/user/ann/lab/tree/hub/a.ipynb"])
def test_a_hub_link_starts_from_the_root_of_the_hub(root, page):
    link = rb.link(FLOW, hub=root + page)
    assert link.startswith(f"{root}/hub/user-redirect/voila/render/notebooks/app.ipynb?design=")


def test_a_design_too_long_for_a_link_is_offered_as_a_file():
    long = rb.Workflow(steps=[rb.Code(random.Random(i).randbytes(40).hex()) for i in range(200)])
    with pytest.raises(rb.InputError, match="Send the workflow file"):
        rb.link(long, app="http://127.0.0.1:8866")


def test_damaged_and_oversized_links():
    query = urlsplit(rb.link(FLOW, app="http://127.0.0.1:8866")).query
    for damaged in (query[:-9], query[:40] + "AAAA" + query[44:], "design=", "design=é"):
        with pytest.raises(rb.InputError, match="damaged"):
            design_in(damaged)
    for oversized in ("A" * 70_000, base64.urlsafe_b64encode(zlib.compress(b" " * 2**23)).decode()):
        with pytest.raises(rb.InputError, match="too large"):
            design_in(f"design={oversized}")
    assert design_in("theme=dark") is None


@pytest.mark.parametrize("host", ["127.0.0.1:8866", "LocalHost", "[::1]:80", "127.0.1.1"])
def test_a_link_to_this_machine_says_so(host):
    assert "this machine only" in reach_of(rb.link(FLOW, app=f"http://{host}"))
    assert not reach_of(rb.link(FLOW, app="https://localhost.example.org"))


@pytest.mark.parametrize(
    ("site", "page"),
    [
        ("https://example.org", "https://example.org/"),
        (" https://ann:secret@example.org/a/b/?x=1#design=old ", "https://example.org/a/b/"),
        ("https://example.org/a/reliabudget.html", "https://example.org/a/reliabudget.html"),
    ],
)
def test_a_link_to_a_site_has_the_design_after_its_hash(site, page):
    link = rb.link(FLOW, site=site)
    sent, _, kept = link.partition("#")
    assert (sent, design_in(kept)) == (page, FLOW)
    assert "never receives" in caution(link)
    assert "never receives" not in caution(rb.link(FLOW, repo="owner/name"))


def test_a_link_to_the_one_file_works_on_this_machine_only(tmp_path):
    address = (tmp_path / "my files" / "reliabudget.html").as_uri()
    link = rb.link(FLOW, site=f"{address}#design=old")
    page, _, design = link.partition("#")
    assert (page, design_in(design)) == (address, FLOW)
    assert "this machine only" in caution(link)


def test_a_link_to_a_site_may_be_longer_but_not_endless():
    def design(steps):
        return rb.Workflow(steps=[rb.Code(random.Random(i).randbytes(40).hex()) for i in range(steps)])

    assert design_in(urlsplit(rb.link(design(200), site="https://example.org")).fragment) == design(200)
    with pytest.raises(rb.InputError, match="Send the workflow file"):
        rb.link(design(1200), site="https://example.org")


def test_comments_stay_at_home_and_a_link_that_holds_them_still_opens(tmp_path):
    text = "# private\nname: A  # private\nsteps:\n# private\n- {kind: model, name: B, p: 47/50, note: 'kept # too'}\n"
    (tmp_path / "a.yaml").write_text(text)
    flow = rb.load(tmp_path / "a.yaml")
    token = rb.link(flow, site="https://example.org").partition("=")[2]
    sent = zlib.decompress(base64.urlsafe_b64decode(token + "==")).decode()
    assert "private" not in sent
    assert "kept # too" in sent
    assert "47/50" in sent
    assert design_in("design=" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()) == flow
