"""What captions put in brackets: sounds, such as `[door slams]`, and speakers, such as `[Mira]`."""

import re

from hgf.transcripts.names import looks_like_name

# Words in round brackets that end as a sentence does were spoken.
BRACKETS = re.compile(r"\[[^\[\]]{0,200}\]|\([^()]{0,200}(?<![.!?])\)|\(speaker \?\)")
LEADING = re.compile(rf"({BRACKETS.pattern}):?\s*")
NOTES = re.compile(r"[♪♫♬♩🎵🎶]")
SOUND = re.compile(
    r"\b(?:(?:laugh|chuckl|giggl|sigh|gasp|groan|grunt|cough|scoff|sniff|scream|shout|whisper|"
    r"cheer|clap|exhal|inhal|stammer|mutter|mumbl|yell|sob|clear|knock|beep|buzz|slam|clos|open|"
    r"pant|moan|yawn|gulp|snort|click|chim|bark|speak|continu|roar|rumbl|ring|crash|bang|screech|"
    r"honk|blar|play|chatter|rustl|hum|creak)(?:e|e?s|[bmp]?ing|ter)?|cries|crying|footsteps|"
    r"static|sirens?|explosion|music|applause|silence|noise|pause|crosstalk|inaudible|indistinct|"
    r"unintelligible|foreign|blank_audio|speaker_turn|phone|door|thunder|gunshots?|softly|quietly|"
    r"in \w+)\b|(?: \w{3}|(?-i:[A-Z]{4}))\w*ing$",
    re.IGNORECASE,
)
ROLE = re.compile(r"(?:speaker|man|woman|boy|girl|child|narrator|announcer|host)[ _]?\d*")
# An adverb says how a line is spoken. These names only end like one.
MANNER = re.compile(
    r"(?!(?:emily|lily|cecily|beverly|kimberly|carly|ashly|italy)$)"
    r"(?:\w{2,}[^\Wl]|\w{2,}ful|\w{3,}al)ly",
    re.IGNORECASE,
)
LONGEST_SOUND = 3  # Words


def has_words(text: str) -> bool:
    """Whether anything is outside brackets. A smiley counts: a chat's turn may be no more."""
    return bool(re.search(r"[^\s.,:;…>*#_–—-]", NOTES.sub("", BRACKETS.sub("", text))))


def is_spoken(text: str) -> bool:
    """As `has_words`, for people's own typing, where brackets may hold talk and not a sound."""
    for found in BRACKETS.findall(text):
        is_sound = SOUND.search(found[1:-1]) and len(found.split()) <= LONGEST_SOUND
        if has_words(found[1:-1]) and not is_sound:
            return True
    return has_words(text)


def bracketed_speaker(line: str) -> tuple[str, str]:
    """The name in brackets that opens the line, if it is one, and the rest."""
    match = LEADING.match(line)
    label = match[1][1:-1].strip() if match else ""
    describes_sound = SOUND.search(label) or MANNER.fullmatch(label)
    is_name = ROLE.fullmatch(label) or (looks_like_name(label) and not describes_sound)
    # Broadcasters put sounds, and never names, in capitals and round brackets.
    is_sound = line.startswith("(") and label.isupper() and not ROLE.fullmatch(label.lower())
    if match and is_name and not is_sound and any(map(str.isalpha, label)):
        return label, line[match.end() :]
    return "", line


def without_sounds(text: str) -> str:
    """Round brackets in the middle of a sentence are often an aside, which stays."""

    def spoken(match: re.Match[str]) -> str:
        found = match[0]
        is_sound = found[0] == "[" or not match.start() or found.isupper() or SOUND.search(found)
        return " " if is_sound else found

    return " ".join(NOTES.sub(" ", BRACKETS.sub(spoken, text)).split())
