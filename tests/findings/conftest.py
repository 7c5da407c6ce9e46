import pytest

from hgf.writing.file_formats import format_for
from hgf.writing.saving import save_result
from tests.results.made_up import result_of


@pytest.fixture
def save(tmp_path):
    """Save a made-up result of these rows. Its words differ from those of any other name."""

    def saved(name, rows, words=None):
        path = tmp_path / name
        said = words or path.with_suffix("").relative_to(tmp_path).as_posix()
        rows = [{"text": f"Turn {number} of {said}."} | row for number, row in enumerate(rows)]
        save_result(result_of(rows), format_for(path, None), path, keep_edits=False)
        return path

    return saved
