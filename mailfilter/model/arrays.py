"""Read a joblib file of plain values and flat arrays of numbers, and nothing else.

joblib.load calls whatever a file names. Here the three names that an array needs lead to inert stand-ins.
"""

import io
import pickle
import zlib
from itertools import islice
from typing import IO, Any

import numpy as np

MOST_BYTES = 128 << 20  # unpacked: ten million tokens

_CHUNK = 1 << 20
_BYTE_ARRAY = pickle.BYTEARRAY8[0]
_NUMBER_TYPES = frozenset(f"{order}{kind}{size}" for order in "<>|" for kind in "uif" for size in "1248")


def read_arrays(file: IO[bytes]) -> dict[str, Any]:
    """Any error but of reading or of memory means that the file is damaged, too large, or something else."""
    # One read of the limit would reserve that much memory, however small the file.
    data = b"".join(islice(iter(lambda: file.read(_CHUNK), b""), MOST_BYTES // _CHUNK))
    if not data.startswith(pickle.PROTO):
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(data, MOST_BYTES)
        if not unpacker.eof:
            raise ValueError("cut short, or too large")
    stream = io.BytesIO(data)

    class NumberType:
        def __init__(self, code: str, *_: object) -> None:
            self.code = code

        def __setstate__(self, state: tuple[int, str]) -> None:
            self.code = state[1] + self.code

    class Array:
        def __setstate__(self, state: dict[str, Any]) -> None:
            """joblib writes the numbers straight after this description, behind some padding."""
            (count,), code = state["shape"], state["dtype"].code
            if code not in _NUMBER_TYPES:
                raise ValueError("not an array of numbers")
            stream.read(stream.read(1)[0])
            self.numbers = np.frombuffer(stream.read(count * int(code[-1])), code, count)

    stand_ins = {
        "joblib.numpy_pickle.NumpyArrayWrapper": Array,
        "numpy.dtype": NumberType,
        "numpy.ndarray": None,
    }

    class Reader(pickle._Unpickler):  # the one in C lets five bytes claim gigabytes of memory
        # So does this one instruction, which no model needs.
        dispatch = {code: step for code, step in pickle._Unpickler.dispatch.items() if code != _BYTE_ARRAY}  # noqa: RUF012

        def find_class(self, module: str, name: str) -> Any:
            return stand_ins[f"{module}.{name}"]

    with stream:  # the classes above keep it alive until the next garbage collection
        content = Reader(stream).load()
    return {name: value.numbers if isinstance(value, Array) else value for name, value in content.items()}
