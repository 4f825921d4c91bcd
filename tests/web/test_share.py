"""What leaves the Designer through its Share tab."""

import reliabudget as rb
from reliabudget.views.report.links import design_in
from tests.widgets.driving import buttons, do, shown

SECRET = rb.Workflow("Last year", steps=[rb.Model("Unannounced step", p=0.9, cost=7)])


def report_of(designer):
    do(designer, "report")
    while not designer._screen.attachments:
        do(designer, "rest")
    return designer._screen.attachments[0].decode()


def test_a_pinned_design_is_in_the_report_only_while_the_user_keeps_it_there():
    designer = rb.Designer(SECRET)
    do(designer, "pin")
    designer.workflow = rb.Workflow("This year", steps=[rb.Model("Read", p=0.9)])
    do(designer, "tab", "share")
    assert "Last year" in shown(designer)
    assert "Unannounced" not in report_of(designer)

    leave_out, include = buttons(designer, "report_baseline")
    do(designer, *include)
    assert "Unannounced" in report_of(designer)
    do(designer, *leave_out)
    assert "Unannounced" not in report_of(designer)

    do(designer, *include)
    do(designer, "tab", "improve", "compare")
    do(designer, *buttons(designer, "unpin")[0])
    assert "Unannounced" not in report_of(designer)


def test_a_link_to_a_site():
    designer = rb.Designer(SECRET)
    do(designer, "tab", "share")
    do(designer, "set", "hosting", "host", "site")
    do(designer, "set", "hosting", "site", "https://example.org/designer")
    do(designer, "copy_link")
    page, _, design = designer._screen.reply["copy"].partition("#")
    assert (page, design_in(design)) == ("https://example.org/designer/", SECRET)
    assert not buttons(designer, "page_copy")
