"""Charts as Altair objects: joined, shown and saved."""

import errno
import os
import subprocess
import sys

import altair as alt
import pandas as pd
import pytest

import reliabudget as rb
from tests.charts.test_charts import texts


def budget(step):
    return rb.charts.budget(rb.Workflow(steps=[rb.Model(step, p=0.9)]))


@pytest.mark.parametrize(
    "join",
    [
        lambda a, b: a | b,
        pytest.param(lambda a, b: a & b, marks=pytest.mark.slow),
        pytest.param(lambda a, b: a + b, marks=pytest.mark.slow),
        pytest.param(lambda a, b: (a | a) & (a + b), marks=pytest.mark.slow),
    ],
    ids=["beside", "above", "over", "nested"],
)
def test_joined_charts_keep_their_own_rows_and_show_offline(join):
    first = budget("First")
    joined = join(first, budget("Second"))
    assert {"First", "Second"} <= set(texts(joined))
    assert joined._repr_mimebundle_()[0]["image/png"].startswith(b"\x89PNG")
    assert "Second" not in texts(first)


@pytest.mark.slow
def test_charts_join_with_any_altair_chart():
    mine = alt.Chart(pd.DataFrame({"y": [0.8]})).mark_text(text="Mine").encode(y="y:Q")
    course = rb.charts.on_course(rb.example())
    for joined in (course + mine, mine | course, alt.vconcat(course, mine)):
        assert {"Mine", "No gates"} <= set(texts(joined))
    assert {"No gates", "90%: 6.58 steps"} <= set(texts(course + rb.charts.compounding()))


def test_a_chart_can_be_configured():
    config = budget("a").configure_axis(labelFontSize=20).to_dict()["config"]
    assert (config["axis"]["labelFontSize"], config["title"]["anchor"]) == (20, "start")
    assert budget("a").to_dict()["config"]["axis"]["labelFontSize"] == 11


@pytest.mark.slow
def test_control_characters_in_a_name_do_not_end_the_process(tmp_path):
    code = """
import reliabudget as rb
chart = rb.charts.budget(rb.Workflow(steps=[rb.Model("a\\x0bb\\x00\\uffff", p=0.9)])).properties(title="c\\x0cd")
(chart | chart)._repr_mimebundle_()
chart.save("chart.png")
chart.save("chart.svg")
"""
    subprocess.run([sys.executable, "-c", f"import os; os.chdir({str(tmp_path)!r}){code}"], check=True)
    assert ">a b<" in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_saving_on_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    budget("Old").save(file := tmp_path / "chart.svg")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(rb.InputError, match="No space"):
        budget("New").save(file)
    assert ">Old<" in file.read_text(encoding="utf-8")
    assert list(tmp_path.iterdir()) == [file]
