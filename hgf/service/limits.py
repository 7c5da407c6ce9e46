"""Sizes past which the service refuses. docs/app.md lists them."""

UPLOAD_BYTES = 2**31
MESSAGE_BYTES = 2**22  # A JSON request, or one live turn
EDITED_BYTES = 2**27  # A result that the page sends back
TURNS = 5000  # In a JSON request
QUEUE = 32  # Requests and jobs that are being sent, waiting or at work
SESSIONS = 32
RESULTS = 100  # Of finished jobs that nobody has edited. The oldest goes first.

# Seconds
UNWATCHED = 120  # A job that nobody asks after is stopped.
RESULT_KEPT = 3600
SESSION_IDLE = 600
UPLOAD_STALLED = 60
