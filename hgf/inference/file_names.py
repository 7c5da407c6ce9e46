"""What the names of recordings and transcripts say, by the habits of Zoom and yt-dlp."""

import re
from pathlib import Path

from hgf.conversation.recording import TEXT_SUFFIXES

MEDIA_SUFFIXES = (
    ".3g2", ".3ga", ".3gp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".asf",
    ".au", ".avi", ".awb", ".caf", ".ds2", ".dss", ".dv", ".eac3", ".flac", ".flv", ".g722",
    ".gsm", ".m2ts", ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4",
    ".mpeg", ".mpg", ".mpga", ".mts", ".mxf", ".oga", ".ogg", ".ogv", ".opus", ".sph", ".spx",
    ".ts", ".vob", ".w64", ".wav", ".weba", ".webm", ".wma", ".wmv", ".wv",
)  # fmt: skip
MAY_LACK_TIMES = (".docx", ".txt", ".md", ".html", ".htm")
# As in yt-dlp's call.en-GB.vtt, and Zoom's call.transcript.vtt and call.cc.vtt
TAG = re.compile(r"\.(?:transcript|cc|(?P<language>[a-z]{2})(?P<variety>-[a-z0-9-]+)?)$")
# The lock of an open Office file, yt-dlp's facts about a video, and Zoom's typed chat
NOT_A_TRANSCRIPT = re.compile(r"^~\$|\.info\.json$|^GMT\d{8}-\d{6}_.*Chat\.txt$")
ZOOM_CLOUD = re.compile(r"(GMT\d{8}-\d{6}_.+?)(?P<view>_gallery|_gvo|_avo|_as)?(_\d+x\d+)?")
ZOOM_LOCAL = re.compile(r"(?:audio|video)(\d{9,})")


def meeting_name(recording: Path) -> str:
    """The name that Zoom's several recordings of one meeting share. Empty for any other file."""
    if cloud := ZOOM_CLOUD.fullmatch(recording.stem):
        return cloud[1]
    if local := ZOOM_LOCAL.fullmatch(recording.stem):
        return f"video{local[1]}"
    return ""


def recording_rank(recording: Path) -> tuple[bool, bool, str]:
    """Of one meeting's recordings, the lowest is read: the speaker's picture, or else the sound."""
    cloud = ZOOM_CLOUD.fullmatch(recording.stem)
    is_other_view = cloud is not None and cloud["view"] in ("_gallery", "_gvo", "_as")
    return is_other_view, recording.suffix.lower() != ".mp4", recording.name


def names_answered_to(transcript: Path) -> set[str]:
    """The names, in lower case, that its recording could have."""
    stem = transcript.stem.lower()
    return {stem, TAG.sub("", stem)}


def transcript_rank(transcript: Path, language: str | None) -> tuple[int, ...]:
    """Of one recording's transcripts, the lowest is read.

    The `language` that was asked for comes first, and formats with times come next. Then one
    that names no language, or is marked as the original, comes before English and all others.
    """
    suffix = transcript.suffix.lower()
    tag = TAG.search(transcript.stem.lower())
    named = tag["language"] if tag else None
    is_original = tag is None or named is None or tag["variety"] == "-orig"
    return (
        not (language and named == language),
        suffix in MAY_LACK_TIMES,
        not is_original and named != "en",
        TEXT_SUFFIXES.index(suffix),
        not is_original,
        ".cc." in transcript.name,  # Zoom's captions may not name the speakers.
        len(transcript.name),
    )
