import pytest

import reliabudget as rb


@pytest.mark.parametrize("name", ["support-agent", "document-pipeline"])
def test_an_example_with_options_misses_its_target_until_some_are_taken(name):
    flow = rb.example(name)
    found = rb.plan(flow)
    assert rb.evaluate(flow).success < flow.target <= rb.evaluate(found.workflow).success
    assert 1 < len(found.best) < len(flow.options)
