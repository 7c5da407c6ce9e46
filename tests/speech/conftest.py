import pytest

from hgf.speech.recogniser import Recogniser
from hgf.speech.voices import VoiceEncoder


def loaded(made_once, load):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HGF_CACHE", str(made_once("speech cache", lambda folder: folder.mkdir())))
        return load()


@pytest.fixture(scope="package")
def encoder(made_once):
    return loaded(made_once, VoiceEncoder)


@pytest.fixture(scope="package")
def recogniser(made_once):
    return loaded(made_once, lambda: Recogniser("openai/whisper-tiny"))
