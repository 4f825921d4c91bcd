"""A design's figures as plain numbers. The same text runs here and in the browser."""

import reliabudget as rb
from reliabudget.analysis.assessment import assess
from reliabudget.analysis.uncertainty import uncertainty
from reliabudget.design.files.disk import from_bytes


def figures(text):
    flow = from_bytes(text.encode(), "case.yaml")
    result, assessed, spread = rb.evaluate(flow), assess(flow), uncertainty(flow)
    found = assessed.figures | {"pass^8": result.pass_hat(8), "pass@8": result.pass_at(8)}
    found |= {f"spend {i}": line.spend for i, line in enumerate(assessed.lines)}
    if spread:
        found |= dict(zip(("low", "high"), result.range, strict=True))
    return {key: float(value) for key, value in found.items()}
