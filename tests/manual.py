import re

from tests.workspaces import ROOT


def examples(page, language):
    """The code blocks of a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
