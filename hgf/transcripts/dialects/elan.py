"""ELAN's .eaf files.

pympi writes them. Its reader fails on a file that names no schema, as other tools' files do not.
"""

from collections.abc import Sequence
from xml.etree import ElementTree

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.source import Source
from hgf.transcripts.tiers import TEXT, Tier, tiers_of_turns, turns_of_tiers
from hgf.transcripts.timing import from_milliseconds, timed


def recognises(source: Source) -> bool:
    return source.suffix == ".eaf" or "<ANNOTATION_DOCUMENT" in source.text[:1000]


def read(source: Source) -> list[Turn]:
    try:
        root = ElementTree.fromstring(source.text.lstrip())
    except ElementTree.ParseError as error:
        raise UserError(f"{source.path} is not a whole ELAN file: {error}.") from error
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    spans = {
        entry.get("ANNOTATION_ID"): [times.get(entry.get(f"TIME_SLOT_REF{n}")) for n in (1, 2)]
        for entry in root.iter("ALIGNABLE_ANNOTATION")
    }
    coded = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in root.iter("LINGUISTIC_TYPE")
        if kind.get("CONTROLLED_VOCABULARY_REF") or "Subdivision" in kind.get("CONSTRAINTS", "")
    }
    tiers = []
    for element in root.iter("TIER"):
        tier = Tier(element.get("TIER_ID", ""), element.get("PARTICIPANT", ""))
        tiers.append(tier)
        # A dependent tier comments on its parent, unless that holds only ids and this the text.
        is_comment = element.get("PARENT_REF") and not TEXT.search(tier.name)
        if is_comment or element.get("LINGUISTIC_TYPE_REF") in coded:
            continue
        for entry in element.iterfind("ANNOTATION/*"):
            span = spans.get(entry.get("ANNOTATION_REF") or entry.get("ANNOTATION_ID"), [None])
            if text := " ".join(entry.findtext("ANNOTATION_VALUE", "").split()):
                tier.entries += from_milliseconds([timed(Turn(text), *span)])
    return turns_of_tiers(source, tiers)


def write(turns: Sequence[Turn], emotions: Sequence[str]) -> str:
    from pympi.Elan import Eaf, to_adocument

    document = Eaf(author="")
    document.remove_tier("default")
    document.add_linguistic_type("emotion", constraints="Included_In")
    for words, labels in tiers_of_turns(turns, emotions):
        document.add_tier(words.name, part=words.participant or None)
        document.add_tier(labels.name, "emotion", words.name, part=words.participant or None)
        for tier in (words, labels):
            for entry in tier.entries:
                start, end = (round(1000 * (time or 0)) for time in (entry.start, entry.end))
                document.add_annotation(tier.name, start, end, entry.text)
    body = ElementTree.tostring(to_adocument(document), encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
