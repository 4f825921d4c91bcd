"""What the Designer's tabs share."""

from reliabudget.advice.catalogue import Assumptions
from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.uncertainty import Uncertainty, uncertainty
from reliabudget.design.blocks import Workflow
from reliabudget.widgets.background import Background, Job
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.forms import Form
from reliabudget.widgets.inspector import Inspector
from reliabudget.widgets.screen import Screen


class Workspace:
    def __init__(self, editor: Editor, screen: Screen) -> None:
        self.editor, self.screen = editor, screen
        self.inspector = Inspector(editor)
        self.background = Background()
        self.assume = Form("assume", Assumptions())  # The numbers of any check that advice would add
        self.baselines: list[Workflow] = []
        self.dragged = ""  # The key of the field whose slider is moving

    @property
    def flow(self) -> Workflow:
        return self.editor.flow

    @property
    def result(self) -> Job[Assessment]:
        return self.background.promptly(assess, self.flow)

    @property
    def spread(self) -> Job[Uncertainty | None]:
        return self.background(uncertainty, self.flow)
