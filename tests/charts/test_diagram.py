from xml.etree import ElementTree

import pytest

import reliabudget as rb
from tests.charts.test_charts import texts
from tests.charts.wide_flow import WIDE_FLOW

BODY = [rb.Model("Draft", p=0.9)]


def words_of(flow):
    """The words of the picture, which must be those of the page too."""
    drawn = rb.charts.flow(flow)
    page = ElementTree.fromstring(drawn.html.replace(drawn.html[: drawn.html.index("'>") + 2], "<div>"))
    picture, page = (
        " ".join(" ".join(each.itertext()).split()) for each in (ElementTree.fromstring(drawn.svg), page)
    )
    assert set(page.split()) <= set(picture.split())
    return picture


@pytest.mark.parametrize(
    ("block", "said", "unsaid"),
    [
        (rb.Gate("G", catch=0.8, retries=2, steps=BODY), "code check up to 2 retries", "last"),
        (rb.Gate("G", catch=0.8, keep_last=True, steps=BODY), "keep the last", "at once"),
        (rb.Gate("G", catch=0.8, retries=2, at_once=True, steps=BODY), "3 tries at once", "retries"),
        (rb.Gate("G", catch=0.8, at_once=True, keep_last=True, steps=BODY), "or the last", "retry"),
        (rb.Revise("R", catch=0.8, fixes=0.5, keep_last=False, steps=BODY), "checks once more", "up to"),
        (rb.ForEach("F", items=1200, steps=BODY), "for each of 1,200 items", "for_each"),
    ],
)
def test_a_block_is_drawn_as_it_runs(block, said, unsaid):
    words = words_of(rb.Workflow(steps=[block]))
    assert said in words
    assert unsaid not in words


def test_long_names_and_wide_forks_wrap():
    assert WIDE_FLOW.steps[0].name in words_of(WIDE_FLOW.replace(steps=WIDE_FLOW.steps[:3]))
    lanes = rb.Parallel("Fifty", lanes=[rb.Lane("Lane", steps=BODY)] * 50)
    assert float(ElementTree.fromstring(rb.charts.flow(rb.Workflow(steps=[lanes])).svg).get("width")) < 1000


def test_a_saved_chart_has_one_legend():
    assert texts(rb.charts.budget(WIDE_FLOW)).count(rb.Loop.title) == 1
    assert texts(rb.charts.on_course(WIDE_FLOW)).count("No gates") == 1
