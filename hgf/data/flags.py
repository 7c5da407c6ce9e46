"""What each flag on an utterance means."""

# These are set in reading, and stay with a turn when a saved result is labelled again.
READING_FLAGS = {
    "speaker_estimated": "The speaker was told apart by voice, and may be wrong",
    "transcribed": "Whisper supplied the words and times",
    "words_unheard": "Someone seems to speak here, but no words could be made out",
    "time_estimated": "The transcript lacks this turn's start or end, so it is an estimate",
    "time_unreadable": "The transcript's times for this turn are unreadable or run backwards",
}
FLAG_MEANINGS = {
    **READING_FLAGS,
    "media_missing": "The media file is absent, so its sound and picture are not used",
    "media_unreadable": "The media file is damaged, so what cannot be read is not used",
    "no_audio": "The file has no sound, so no voice is used",
    "no_video": "The file has no picture, so no face is used",
    "no_text": "There are no words to use",
    "no_channel": "The file lacks the channel that is named, so no voice is used",
    "past_end": "It starts after the file ends, so no sound or picture is used",
    "overlong": "Only the first 60 s of sound and picture are used",
    "audio_too_short": "There is 0.1 s of sound or less, so no voice is used",
    "audio_silent": "The sound is digital silence, so no voice is used",
    "audio_invalid": "openSMILE could not measure the sound, so no voice is used",
    "no_face": "No face was found in the picture",
    "face_guessed": "There are several faces or shots, and the likeliest speaker is followed",
    "text_truncated": "In what hgf 0.2 stored: the text encoder read only the first words",
    "not_finite": "Some features hold NaN or infinity, so they are not used",
    "no_features": "An extractor found nothing to describe, so its modality is not used",
    "no_speaker": "Nobody is named as the speaker; all such turns count as one speaker's",
    "made_up_model": "The model learnt from made-up data, so its labels mean nothing",
    "other_language": "The turn is not in the model's language; trust the result less",
    "unusual_audio": "The sound is unlike the training data; trust the result less",
    "unusual_text": "The words are unlike the training data; trust the result less",
    "unusual_visual": "The face is unlike the training data; trust the result less",
}
NO_SOUND = {
    "media_missing", "media_unreadable", "no_audio", "no_channel", "past_end", "audio_too_short",
    "audio_silent", "audio_invalid",
}  # fmt: skip
