"""Praat's TextGrid files, long and short."""

from collections.abc import Sequence

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.source import Source
from hgf.transcripts.tiers import Tier, tiers_of_turns, turns_of_tiers
from hgf.transcripts.timing import timed

INTERVALS = "IntervalTier"


def recognises(source: Source) -> bool:
    return source.suffix == ".textgrid" or '"ooTextFile' in source.text[:100]


def read(source: Source) -> list[Turn]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    try:
        grid = parseTextgridStr(source.text.strip() + "\n")
    except (PraatioException, ValueError, LookupError, AttributeError) as error:
        raise UserError(
            f"{source.path} is not a whole TextGrid. Save it from Praat as a text file."
        ) from error
    tiers = [
        Tier(
            tier["name"], "", [timed(Turn(" ".join(t.split())), *at) for *at, t in tier["entries"]]
        )
        for tier in grid["tiers"]
        if tier["class"] == INTERVALS
    ]
    return turns_of_tiers(source, tiers)


def write(turns: Sequence[Turn], emotions: Sequence[str]) -> str:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    span = {"xmin": 0, "xmax": max(turn.end or 0 for turn in turns)}
    tiers = [
        {"class": INTERVALS, "name": tier.name, **span}
        | {"entries": [(entry.start, entry.end, entry.text) for entry in tier.entries]}
        for pair in tiers_of_turns(turns, emotions)
        for tier in pair
    ]
    return getTextgridAsStr(span | {"tiers": tiers}, "long_textgrid", includeBlankSpaces=True)
