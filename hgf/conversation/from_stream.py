"""Turns from a stream of sound, each as soon as it has ended."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from hgf.conversation.channels import CHANNELS
from hgf.conversation.from_sound import voice_encoder
from hgf.conversation.options import ReadOptions
from hgf.data.turn import Turn
from hgf.speech.activity import excerpt
from hgf.speech.endpointing import Stretch, cut_between_words, stretches
from hgf.speech.online_diarisation import KnownVoices, speech_by_channel
from hgf.speech.recogniser import Recognised, Recogniser
from hgf.speech.transcription import Listener
from hgf.speech.turns import turns_of

SURE_OF_LANGUAGE = 8  # Words. Fewer than this often pass for another language.


def stream_turns(
    chunks: Iterable[np.ndarray], options: ReadOptions, listener: Listener
) -> Iterator[tuple[Turn, np.ndarray]]:
    """Each turn with its own samples. `chunks` are at 16 kHz, shaped time by channel."""
    recogniser = listener.recogniser(options.whisper)
    recogniser.require_language(options.language)
    voices = None
    if options.speakers is None or options.wants_voices:
        encoder = voice_encoder(options, listener)
        voices = KnownVoices(encoder, options.count) if encoder else None
    for stretch, heard in _recognised(stretches(chunks), recogniser, options.language):
        samples = stretch.samples.mean(axis=1)
        speech = voices.speech_in(samples, stretch.start) if voices else []
        if options.speakers == CHANNELS:
            speech = speech_by_channel(stretch.samples, stretch.start)
        for turn in turns_of(heard.words, speech, heard.missed):
            if voices and turn.speaker:
                turn = turn.flagged("speaker_estimated")
            start = (turn.start or 0) - stretch.start
            yield turn, excerpt(samples, start, (turn.end or 0) - stretch.start)


def _recognised(
    coming: Iterable[Stretch], recogniser: Recogniser, language: str | None
) -> Iterator[tuple[Stretch, Recognised]]:
    """Each stretch with its words. The last words of one that goes on are heard with the next."""
    before = None
    held = None
    for stretch in coming:
        if held:
            joined = np.concatenate([held.samples, stretch.samples])
            stretch = Stretch(held.start, joined, stretch.goes_on)
            held = None
        samples = stretch.samples.mean(axis=1)
        heard = recogniser.recognise(samples, language, stretch.start, before=before)
        if stretch.goes_on:
            count, cut = cut_between_words(stretch, heard.words)
            said = excerpt(stretch.samples, 0, cut - stretch.start)
            held = Stretch(cut, stretch.samples[len(said) :])
            stretch = Stretch(stretch.start, said)
            missed = [(start, min(end, cut)) for start, end in heard.missed if start < cut]
            heard = replace(heard, words=heard.words[:count], missed=missed)
        if len(heard.words) >= SURE_OF_LANGUAGE:
            before = heard.words[-1].language
        yield stretch, heard
