"""Turns from a stream of sound, each as soon as it has ended."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from hgf.conversation.channels import CHANNELS
from hgf.conversation.from_sound import voice_encoder
from hgf.conversation.options import ReadOptions
from hgf.data.turn import Turn
from hgf.speech.activity import excerpt
from hgf.speech.endpointing import stretches
from hgf.speech.online_diarisation import KnownVoices, speech_by_channel
from hgf.speech.transcription import Listener
from hgf.speech.turns import turns_of

SURE_OF_LANGUAGE = 8  # Words. Fewer than this often pass for another language.


def stream_turns(
    chunks: Iterable[np.ndarray], options: ReadOptions, listener: Listener
) -> Iterator[tuple[Turn, np.ndarray]]:
    """Each turn with its own samples. `chunks` are at 16 kHz, shaped time by channel."""
    recogniser = listener.recogniser(options.whisper)
    voices = None
    if options.speakers is None or options.wants_voices:
        encoder = voice_encoder(options, listener)
        voices = KnownVoices(encoder, options.count) if encoder else None
    language = options.language
    for start, channels in stretches(chunks):
        samples = channels.mean(axis=1)
        heard = recogniser.recognise(samples, language, start)
        if len(heard.words) >= SURE_OF_LANGUAGE:
            language = heard.language
        speech = voices.speech_in(samples, start) if voices else []
        if options.speakers == CHANNELS:
            speech = speech_by_channel(channels, start)
        for turn in turns_of(heard.words, speech):
            if voices and turn.speaker:
                turn = turn.flagged("speaker_estimated")
            sound = excerpt(samples, (turn.start or 0) - start, (turn.end or 0) - start)
            yield replace(turn, language=heard.language or ""), sound
