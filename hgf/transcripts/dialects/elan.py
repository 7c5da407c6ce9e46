"""ELAN's .eaf files. pympi's reader fails on those that name no schema, as other tools' do not."""

from xml.etree import ElementTree

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.source import Source
from hgf.transcripts.tiers import TEXT, Tier, turns_of_tiers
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
