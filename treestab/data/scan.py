"""Searches through the bytes of a large file, several times as fast as `bytes.count` or `re`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_BLOCK = 2**18  # small enough to stay in the cache
_LONGEST_CODE = 20  # longer runs of digits are never parsed as numbers


def count_byte(data: bytes, character: str, start: int = 0) -> int:
    blocks = _blocks(np.frombuffer(data, np.uint8)[start:], overlap=0)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def has_zero_padded_field(data: bytes, separator: str) -> bool:
    """Whether some field may be a code such as 00501, which a parser would take for 501."""

    def is_digit(byte: NDArray[np.uint8]) -> NDArray[np.bool_]:
        return np.asarray(byte - np.uint8(ord("0")) < 10)  # lower bytes wrap round

    def is_edge(byte: NDArray[np.uint8]) -> NDArray[np.bool_]:
        is_space_or_quote = byte <= ord('"')  # line ends too
        return np.asarray(is_space_or_quote | (byte == ord(separator)))

    for block in _blocks(np.frombuffer(data, np.uint8), overlap=_LONGEST_CODE):
        starts = is_edge(block[:-2]) & (block[1:-1] == ord("0")) & is_digit(block[2:])
        ahead = np.flatnonzero(starts) + 3
        while len(ahead):
            if ahead[-1] >= len(block) or is_edge(block[ahead]).any():
                return True
            ahead = ahead[is_digit(block[ahead])] + 1
    return False


def _blocks(array: NDArray[np.uint8], overlap: int) -> Iterator[NDArray[np.uint8]]:
    for start in range(0, len(array), _BLOCK):
        yield array[start : start + _BLOCK + overlap]
