"""Read a joblib file of plain values and flat arrays of numbers, and nothing else.

Such a file is a pickle, with the raw numbers of each array straight after its description. joblib.load
calls whatever the pickle names. Here the three names that an array needs lead to inert stand-ins.
"""

import io
import pickle
import pickletools
import zlib
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

MOST_BYTES = 128 << 20  # unpacked: ten million tokens

_CHUNK_BYTES = 1 << 20
_NUMBER_TYPES = frozenset(["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"])
_BYTE_ORDERS = frozenset("<>|")
# No model needs these. The first two let five bytes claim gigabytes, and the others can skip find_class.
_REFUSED_OPCODES = frozenset(["PUT", "LONG_BINPUT", "EXT1", "EXT2", "EXT4"])


def read_arrays(file: IO[bytes]) -> dict[str, Any]:
    """Any error but of reading or of memory means that the file is damaged, too large, or something else."""
    data = _read_to_limit(file)
    if not data.startswith(pickle.PROTO):
        data = _decompress(data)
    with io.BytesIO(data) as stream:  # closed, or the unpickler's cycles would keep the data alive
        content = _ArrayUnpickler(stream).load()
    return {name: value.numbers if isinstance(value, _Array) else value for name, value in content.items()}


def _read_to_limit(file: IO[bytes]) -> bytes:
    """In chunks, since one read of the limit would reserve that much memory, however small the file."""
    chunks = []
    for _ in range(MOST_BYTES // _CHUNK_BYTES):
        chunk = file.read(_CHUNK_BYTES)
        if not chunk:
            break
        chunks.append(chunk)
    return b"".join(chunks)


def _decompress(packed: bytes) -> bytes:
    decompressor = zlib.decompressobj()
    data = decompressor.decompress(packed, MOST_BYTES)
    if not decompressor.eof:
        raise ValueError("cut short, or too large")
    return data


class _NumberType:
    """Stands in for numpy.dtype."""

    def __init__(self, code: str, *_: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[int, str]) -> None:
        self.byte_order = state[1]

    def as_dtype(self) -> np.dtype[Any]:
        if self.code not in _NUMBER_TYPES or self.byte_order not in _BYTE_ORDERS:
            raise ValueError("not an array of numbers")
        return np.dtype(self.byte_order + self.code)


class _Array:
    """Stands in for joblib's description of an array, and reads the numbers that follow it."""

    stream: IO[bytes]
    numbers: NDArray[Any]

    def __setstate__(self, state: dict[str, Any]) -> None:
        [count] = state["shape"]
        dtype = state["dtype"].as_dtype()
        [padding] = self.stream.read(1)
        self.stream.read(padding)
        self.numbers = np.frombuffer(self.stream.read(count * dtype.itemsize), dtype, count)


class _CheckedInstructions:
    """A pickle as a file that gives out one instruction at a time, after pickletools has parsed it.

    The unpickler reserves whatever length an instruction claims, where pickletools sees that the bytes are
    really there. Nothing is read ahead, so the stream stands at an array's numbers when they are wanted.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._instructions = pickletools.genops(stream)
        self._current = io.BytesIO()

    def read(self, size: int) -> bytes:
        data = self._current.read(size)
        if size and not data:
            self._current = io.BytesIO(self._next_instruction())
            data = self._current.read(size)
        return data

    def readline(self) -> bytes:
        return self._current.readline()

    def _next_instruction(self) -> bytes:
        while True:
            start = self._stream.tell()
            opcode, _, _ = next(self._instructions)
            if opcode.name in _REFUSED_OPCODES:
                raise ValueError("an instruction that no model needs")
            if opcode.name != "FRAME":  # it would only make the unpickler read ahead
                break
        end = self._stream.tell()
        self._stream.seek(start)
        return self._stream.read(end - start)


class _ArrayUnpickler(pickle.Unpickler):
    def __init__(self, source: IO[bytes]) -> None:
        super().__init__(_CheckedInstructions(source))

        class ArrayOfThisFile(_Array):
            stream = source

        self._stand_ins = {
            "joblib.numpy_pickle.NumpyArrayWrapper": ArrayOfThisFile,
            "numpy.dtype": _NumberType,
            "numpy.ndarray": None,
        }

    def find_class(self, module: str, name: str) -> Any:
        return self._stand_ins[f"{module}.{name}"]
