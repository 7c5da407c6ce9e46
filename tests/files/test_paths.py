"""Where files are, in relation to each other."""

import ntpath
from pathlib import Path

import pytest

from hgf.errors import UserError
from hgf.files import paths


def test_inputs_on_two_drives_get_a_plain_message(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("os.path.abspath", ntpath.abspath)
        windows.setattr("os.path.commonpath", ntpath.commonpath)
        assert paths.shared_folder([Path("C:/a/b/x.srt"), Path("C:/a/y.srt")]) == Path(r"C:\a")
        with pytest.raises(UserError, match="several drives"):
            paths.shared_folder([Path("C:/a/x.srt"), Path("D:/a/y.srt")])
