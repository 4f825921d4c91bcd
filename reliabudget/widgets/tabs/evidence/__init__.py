"""The Evidence tab: the design's numbers, the ways to measure them, and the check against production."""

from importlib.util import find_spec

from reliabudget.widgets.tabs.evidence.numbers import Numbers
from reliabudget.widgets.tabs.section import Tab

TAB = Tab("evidence", "How sure is that?", (Numbers,))

if find_spec("pandas"):  # A browser has none.
    from reliabudget.widgets.tabs.evidence.grading import Grading
    from reliabudget.widgets.tabs.evidence.production import Production
    from reliabudget.widgets.tabs.evidence.uploads import Uploads

    TAB = TAB._replace(sections=(Numbers, Grading, Uploads, Production))
