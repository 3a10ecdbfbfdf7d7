"""Loads ZetaSQL, compiling its WebAssembly once for each user and not on every start."""

import contextlib
import ctypes
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import wasmtime
from platformdirs import user_cache_path
from zetasql.core import wasm_client
from zetasql.wasi import get_wasm_path


class Client(wasm_client.WasmClient):  # type: ignore[misc]
    """The packaged client, with a cached module and block copies in place of byte-wise loops."""

    def __init__(self) -> None:
        # The package has no way to be handed a module.
        with mock.patch.object(wasm_client, "Module", SimpleNamespace(from_file=load_module)):
            super().__init__(get_wasm_path())

    def write_bytes(self, ptr: int, data: bytes) -> None:
        ctypes.memmove(self._address(ptr), data, len(data))

    def read_bytes(self, ptr: int, size: int) -> bytes:
        return ctypes.string_at(self._address(ptr), size)

    def _address(self, pointer: int) -> int:
        return ctypes.addressof(self.memory.data_ptr().contents) + (pointer & 0xFFFFFFFF)


def cache_path() -> Path:
    name = f"zetasql-{version('zetasql')}-wasmtime-{version('wasmtime')}-{platform.machine()}"
    return user_cache_path("bq2lh", appauthor=False) / f"{name}.cwasm"


def load_module(engine: wasmtime.Engine, source: str) -> wasmtime.Module:
    """Give the cached module. One that is missing or does not fit is compiled again."""
    path = cache_path()
    with contextlib.suppress(wasmtime.WasmtimeError):
        return wasmtime.Module.deserialize_file(engine, str(path))
    module = wasmtime.Module.from_file(engine, source)
    # A cache that cannot be written only costs time.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, path.name)
            partial.write_bytes(module.serialize())
            partial.replace(path)
    return module
