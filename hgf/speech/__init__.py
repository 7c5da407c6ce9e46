"""Voice activity, recognition and speakers. Each part works alone, on 16 kHz mono samples."""
