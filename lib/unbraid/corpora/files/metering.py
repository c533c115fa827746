"""Hold a stream to the limits on its size and packing ratio while it is read."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import IO, Any

from unbraid.corpora.files.limits import Limits, in_units
from unbraid.runtime.errors import InputError

BUFFER = 1 << 16


def too_large(path: object, limit: int, excess: str = "unpacks to more than") -> InputError:
    return InputError(f"{path} {excess} {in_units(limit)}, the limit for this file.")


@dataclass(eq=False)
class Metered(io.RawIOBase):
    """Counts the bytes read from `source`, and turns its failures into messages."""

    source: IO[bytes]
    name: str
    limit: int
    excess: str = "is larger than"
    position: int = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.source.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = self.source.seek(offset, whence)
        return self.position

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: Any) -> int:
        data = self.take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def take(self, size: int) -> bytes:
        try:
            data = self.source.read(size)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"{self.name} is damaged or cut short: {error}.") from None
        self.position += len(data)
        if self.position > self.limit:
            raise too_large(self.name, self.limit, self.excess)
        return data


class Unpacked(io.RawIOBase):
    """What `source` unpacks from `packed`, handed on only once its ratio is known to be in bounds.

    A reader of lines takes minutes over what is unpacked in a second, so a stretch that is packed
    too tightly is held back until it either ends or passes the limit.
    """

    def __init__(self, source: Metered, packed: IO[bytes], limits: Limits) -> None:
        # One stretch ahead, since the start of a bomb can hide at the end of an ordinary one.
        ahead = pairwise(chain(self._stretches(source, packed, limits), [[]]))
        self.blocks = (block for stretch, _ in ahead for block in stretch)
        self.name, self.rest, self.position = source.name, b"", 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: Any) -> int:
        block = self.rest or next(self.blocks, b"")
        data, self.rest = block[: len(buffer)], block[len(buffer) :]
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    @staticmethod
    def _stretches(source: Metered, packed: IO[bytes], limits: Limits) -> Iterator[list[bytes]]:
        held: list[bytes] = []
        size, start, end = 0, packed.tell(), packed.tell()
        while block := source.take(BUFFER):
            if packed.tell() > end and size <= limits.packing_ratio * (end - start):
                yield held
                held, size, start = [], 0, end
            held.append(block)
            size, end = size + len(block), packed.tell()
            if size > (most := limits.unpacked(end - start)):
                raise InputError(
                    f"{source.name} unpacks to more than {in_units(most)} at over "
                    f"{limits.packing_ratio} times its packed size, the limit. If it is sound, "
                    "unpack it first."
                )
        yield held
