"""Every message, request and response as a typed record. What is not known is null.

Nothing here imports numpy or a model, so a client loads it quickly.
"""

import msgspec

VERSION = 1

encode = msgspec.json.Encoder().encode

UNREADABLE = (msgspec.MsgspecError, UnicodeError, RecursionError)
"""What decoding a bad payload may raise."""
