"""Work out which stages an edit of the code or the data makes stale."""

from hgf.workspace.stage import write_stamps

write_stamps()
