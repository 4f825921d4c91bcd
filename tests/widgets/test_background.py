"""Slow work never holds up an edit, shows that it is working, and is dropped when stale."""

import time
from queue import SimpleQueue
from threading import Event

import pytest

import reliabudget as rb
from reliabudget.model.tasks import between_batches
from reliabudget.widgets import workspace
from reliabudget.widgets.tabs import share
from tests.widgets.driving import do, markup, rest, shown


class Endless:
    """Work that gives way as the evaluator does, and goes on until it is let go or dropped."""

    def __init__(self, value=None):
        self.value, self.let_go, self.ended = value, Event(), SimpleQueue()

    def __call__(self, flow, *_):
        try:
            while not self.let_go.is_set():
                between_batches.get()()
                time.sleep(0.001)
            return self.value
        finally:
            self.ended.put(flow)


def test_an_edit_overtakes_the_range_and_drops_it(monkeypatch):
    monkeypatch.setattr(workspace, "uncertainty", work := Endless())
    designer = rb.Designer()
    do(designer, "rest")
    assert 'working" data-key="notes"' in markup(designer)
    do(designer, "set", "design", "target", "99%")
    assert "misses the 99% target" in shown(designer)
    assert work.ended.get(timeout=60) == rb.example()
    work.let_go.set()
    rest(designer)
    assert work.ended.get_nowait().target == 0.99
    assert "working" not in markup(designer)


def test_a_report_outlives_an_edit_without_holding_it_up(monkeypatch):
    monkeypatch.setattr(share, "report_html", work := Endless(b"the report"))
    designer, files = rb.Designer(), []
    monkeypatch.setattr(designer._screen, "download", lambda _, data: files.append(data))
    for action in (["report"], ["rest"], ["set", "design", "target", "99%"]):
        do(designer, *action)
    assert "misses the 99% target" in shown(designer)
    assert not files
    work.let_go.set()
    rest(designer)
    assert files == [b"the report"]


@pytest.mark.parametrize("work", [rb.simulate, rb.interval, rb.review, rb.rank_fixes])
def test_long_work_gives_way(work):
    def stop():
        raise TimeoutError

    token = between_batches.set(stop)
    try:
        with pytest.raises(TimeoutError):
            work(rb.example())
    finally:
        between_batches.reset(token)


def test_a_fault_shows_on_the_page_and_its_traceback_goes_to_the_log(monkeypatch, caplog):
    monkeypatch.setattr(workspace, "uncertainty", lambda _: 1 / 0)
    designer = rb.Designer()
    rest(designer)
    assert "your design is kept. ZeroDivisionError" in shown(designer)
    designer.observe(lambda _: {}["missing"], "workflow")
    designer._receive({"action": "add", "args": ["code"], "id": "test"}, [])
    assert "KeyError" in designer._notice["text"]
    assert "1 / 0" in caplog.text
    assert '{}["missing"]' in caplog.text
