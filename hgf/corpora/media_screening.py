"""Mask the clips that cannot be read, and flag their rows. No row is ever dropped."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from joblib import Parallel, delayed

from hgf.compute.progress import progress
from hgf.compute.runtime import worker_count
from hgf.corpora.corpus import Corpus, Finding
from hgf.data.schema import MODALITIES, Clip, Modality, Seconds, Utterance
from hgf.errors import UserError
from hgf.media.container import MAX_CLIP
from hgf.media.probe import Probe, probe

Stream = Literal["audio", "video"]
STREAMS: dict[Modality, Stream] = {"audio": "audio", "visual": "video"}
Fault = tuple[str, str]  # A flag, and the same in words


def modalities_of(corpus: Corpus) -> list[Modality]:
    """The modalities that `corpus` has. If it names files and none opens, it may have any."""
    if corpus.features:
        return list(corpus.features)
    paths = _paths(corpus, ["audio", "video"])
    sound = picture = False
    for path in paths:
        found = probe(corpus.folder / path)
        sound = sound or found.channels > 0
        picture = picture or found.has_video
        if sound and picture:
            break
    if paths and not (sound or picture):
        sound = picture = True
    held = {"audio": sound, "text": any(u.text for u in corpus.utterances), "visual": picture}
    return [modality for modality in MODALITIES if held[modality]]


def screen(corpus: Corpus, modalities: Collection[Modality]) -> Corpus:
    """Keep only the wanted modalities, and of their clips only the readable ones."""
    if corpus.features:
        return _screen_features(corpus, modalities)
    streams = [stream for modality, stream in STREAMS.items() if modality in modalities]
    paths = _paths(corpus, streams)
    pool = Parallel(worker_count(), prefer="threads", return_as="generator")
    results = pool(delayed(probe)(corpus.folder / path) for path in paths)
    probes = dict(zip(paths, progress(results, "Opening media", len(paths)), strict=True))

    utterances = []
    findings = list(corpus.findings)
    lengths: dict[str, Seconds] = {}
    for utterance in corpus.utterances:
        kept: dict[Stream, Clip] = {}
        faults: dict[str, str] = {}
        for stream in streams:
            clip: Clip | None = getattr(utterance, stream)
            fault = _fault(utterance, stream, probes[clip.path] if clip else None)
            if clip and not fault:
                kept[stream] = clip
                length = clip_length(clip, probes[clip.path])
                lengths.setdefault(utterance.key, length)
                fault = _overlong(clip, length)
            if fault:
                flag, message = fault
                faults[flag] = message
        text = utterance.text if "text" in modalities else ""
        if "text" in modalities and not text:
            faults["no_text"] = "The row has no text."
        utterances.append(
            replace(
                utterance,
                text=text,
                audio=kept.get("audio"),
                video=kept.get("video"),
                flags=(*utterance.flags, *faults),
            )
        )
        findings += [Finding(kind, utterance.key, message) for kind, message in faults.items()]
    return replace(corpus, utterances=utterances, findings=findings, lengths=lengths)


def _paths(corpus: Corpus, streams: Collection[Stream]) -> list[str]:
    """The files that the corpus names for these streams, sorted."""
    paths = set()
    for utterance in corpus.utterances:
        for stream in streams:
            clip = getattr(utterance, stream)
            if clip:
                paths.add(clip.path)
    return sorted(paths)


def _screen_features(corpus: Corpus, modalities: Collection[Modality]) -> Corpus:
    """As `screen`, for a corpus that comes with its features."""
    features = {}
    findings = list(corpus.findings)
    for modality in modalities:
        if modality not in corpus.features:
            raise UserError(f"The pickle has no {modality} features. Shorten corpus.modalities.")
        features[modality] = corpus.features[modality]
        message = f"Its {modality} features hold NaN or infinity."
        for key, flags in features[modality].flags.items():
            findings += [Finding(flag, key, message) for flag in flags]
    return replace(corpus, features=features, findings=findings)


def clip_length(clip: Clip, found: Probe) -> Seconds:
    """How much of `clip` lies within its file, of which `found` is the probe."""
    ends = [time for time in (clip.end, found.duration) if time is not None]
    return max(0.0, min(ends, default=0.0) - (clip.start or 0))


def _fault(utterance: Utterance, stream: Stream, found: Probe | None) -> Fault | None:
    """Why this stream of the utterance cannot be used, or None if it can."""
    clip: Clip | None = getattr(utterance, stream)
    if not (utterance.audio or utterance.video):
        return "media_missing", "No clip was found for this row."
    if clip is None or found is None:
        return f"no_{stream}", f"The row has no {stream} file."
    if not found.exists:
        return "media_missing", f"{clip.path} does not exist."
    reason = found.audio_fault if stream == "audio" else found.video_fault
    if reason:
        return "media_unreadable", f"{clip.path} cannot be read: {reason}."
    if not (found.channels if stream == "audio" else found.has_video):
        return f"no_{stream}", f"{clip.path} has no {stream} stream."
    if clip.start and found.duration and clip.start >= found.duration:
        return "past_end", f"{clip.path} ends at {found.duration:g} s, before the row starts."
    if clip.channel is not None and clip.channel >= found.channels:
        return "no_channel", f"{clip.path} has no channel {clip.channel}; they count from 0."
    return None


def _overlong(clip: Clip, length: Seconds) -> Fault | None:
    message = f"{clip.path}: only the first {MAX_CLIP:g} of {length:.0f} s are used."
    return ("overlong", message) if length > MAX_CLIP else None
