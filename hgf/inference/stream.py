"""From a stream of sound to a row for each turn, as it ends."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from hgf.conversation.channels import CHANNELS
from hgf.conversation.options import Request
from hgf.inference.predictor import Predictor
from hgf.media.mixing import RATE
from hgf.speech.activity import excerpt
from hgf.speech.endpointing import stretches
from hgf.speech.online_diarisation import KnownVoices, speech_by_channel
from hgf.speech.turns import turns_of

SURE_OF_LANGUAGE = 8  # Words. Fewer than this often pass for another language.


def follow(model: Predictor, chunks: Iterable[np.ndarray], request: Request) -> Iterator[pd.Series]:
    """`chunks` are at 16 kHz, time by channel."""
    recogniser, conversation = model.listener.recogniser(request.whisper), model.live()
    by_voice = request.speakers is None or request.wants_voices
    voices = KnownVoices(model.listener.voices, request.count) if by_voice else None
    own, language = model.index.language, request.language
    model.warm_up()
    for start, channels in stretches(chunks):
        samples = channels.mean(axis=1)
        heard = recogniser.recognise(samples, language, start)
        language = heard.language if len(heard.words) >= SURE_OF_LANGUAGE else language
        speech = voices.speech_in(samples, start) if voices else []
        if request.speakers == CHANNELS:
            speech = speech_by_channel(channels, start)
        for turn in turns_of(heard.words, speech):
            if voices and turn.speaker:
                turn = turn.flagged("speaker_estimated")
            if "text" in model.modalities and heard.language != own:
                turn = turn.flagged("other_language")
            sound = excerpt(samples, (turn.start or 0) - start, (turn.end or 0) - start)
            yield conversation.add_turn(turn, (sound, RATE) if len(sound) else None)
