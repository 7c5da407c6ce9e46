"""SubStation Alpha, TTML and SAMI, through pysubs2."""

from xml.etree.ElementTree import ParseError

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.cues import cue_at, turns_of_cues
from hgf.transcripts.source import Source

FORMATS = {".ass": "ass", ".ssa": "ssa", ".ttml": "ttml", ".dfxp": "ttml", ".smi": "sami"}


def recognises(source: Source) -> bool:
    return source.suffix in FORMATS


def read(source: Source) -> list[Turn]:
    import pysubs2

    try:
        events = pysubs2.SSAFile.from_string(source.text, FORMATS[source.suffix]).get_text_events()
    except (
        pysubs2.Pysubs2Error,
        ParseError,
        ValueError,
        LookupError,
        NotImplementedError,
    ) as error:
        raise UserError(f"{source.path} cannot be read: {error}. Save it as SRT.") from error
    cues = (cue_at(e.start / 1000, e.end / 1000, e.plaintext.split("\n"), e.name) for e in events)
    return turns_of_cues(source, cues)
