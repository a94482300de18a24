"""Streamed replies in Bedrock's Converse protocol."""

import json
import struct
import zlib

from support.model_server import Stream


def frame(kind, payload, message_type="event"):
    fields = {":message-type": message_type, f":{message_type}-type": kind}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    content = json.dumps(payload).encode()
    start = struct.pack(">II", len(headers) + len(content) + 16, len(headers))
    whole = start + struct.pack(">I", zlib.crc32(start)) + headers + content
    return whole + struct.pack(">I", zlib.crc32(whole))


def delta(index, **fields):
    return frame("contentBlockDelta", {"contentBlockIndex": index, "delta": fields, "p": "abc"})


def stream(*frames, **options):
    return Stream(b"".join(frames), headers={"content-type": "application/vnd.amazon.eventstream"}, **options)
