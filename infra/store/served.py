"""Where a served card came from, kept until its swipe arrives.

The deck read writes one field per card into the hash `keys.served(viewer)`, named by the
candidate's id. The swipe copies it to its row, which is what experiments are judged on.
"""

import struct
from typing import NamedTuple

_LAYOUT = struct.Struct("<IBHB")


class Served(NamedTuple):
    model_version: int
    arm: int
    position: int  # in the reply that carried the card, from 0
    source: int  # features.vocabulary.Source

    def encode(self) -> bytes:
        return _LAYOUT.pack(*self)

    @classmethod
    def decode(cls, value: bytes) -> "Served":
        return cls(*_LAYOUT.unpack(value))
