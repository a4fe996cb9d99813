"""Builds kernels as shared libraries, and keeps each result under a hash of what it came from."""

import functools
import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from catalog import COMMENT, DRIVERS, Entry
from guards import Guard, find_guards
from tools import Build, execute

# Without symbols and notes, equal code makes equal files.
LIBRARY = ["-falign-functions=64", "-falign-loops=64", "-fPIC", "-shared", "-s"]
LIBRARY += ["-Wl,--build-id=none"]
PREDICTION = re.compile(r"predicted ([\d.]+) times as fast")


@dataclass(frozen=True)
class Variant:
    library: Path
    remarks: str = ""
    guards: list[Guard] = field(default_factory=list)

    @property
    def code(self) -> str:
        return digest(self.library)


@functools.cache
def digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


@functools.cache
def version(compiler: str) -> str:
    return execute(compiler, "--version").output


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, key: object) -> Path:
        return self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]

    def make(self, key: object, command: Callable[[Path], Sequence[object]]) -> tuple[Path, str]:
        """Return the file that the command writes, and its messages."""
        target = self.path(key)
        log = target.with_suffix(".log")
        if not target.exists():
            # Another thread or run may be making the same file.
            with tempfile.TemporaryDirectory(dir=self.folder) as folder:
                draft, draft_log = Path(folder, "made"), Path(folder, "log")
                draft_log.write_text(execute(*command(draft)).messages)
                draft_log.replace(log)
                draft.replace(target)
        return target, log.read_text()

    def driver(self, compiler: str, entry: Entry) -> Path:
        source, flags = DRIVERS / "turns.c", ["-O2", *entry.driver_flags()]
        key = [digest(source, DRIVERS / "arguments.h"), flags]
        return self.make(key, lambda to: [compiler, *flags, source, "-ldl", "-lm", "-o", to])[0]

    def compiled(self, compiler: str, source: Path, flags: Sequence[str], plugin: str = "") -> Variant:
        """Comments are not in the key: a new prediction alone does not compile a rewrite again."""
        key = [version(compiler), COMMENT.sub("", source.read_text()), flags, LIBRARY, plugin]
        command = [compiler, *flags, *LIBRARY, "-xc", source]
        return Variant(*self.make(key, lambda to: [*command, "-o", to]))

    def by_plugin(
        self, build: Build, clang: str, entry: Entry, flags: Sequence[str], settings: Sequence[str]
    ) -> Variant:
        # The plugin takes the names of sizes from debug information.
        own = [*build.plugin_flags(settings), "-g", "-Rpass=footprint", "-fno-caret-diagnostics"]
        made = self.compiled(clang, entry.path, [*flags, *own], digest(build.plugin))
        return Variant(made.library, made.remarks, find_guards(made.remarks, "", entry.sizes))

    def by_source(
        self, build: Build, compiler: str, entry: Entry, flags: Sequence[str], settings: Sequence[str]
    ) -> Variant:
        tool = digest(build.command)
        command = [build.command, "optimize", entry.path, *(f"--{each}" for each in settings)]
        key = [tool, COMMENT.sub("", entry.text), settings, flags]
        source, remarks = self.make(key, lambda to: [*command, "-o", to, "--", *flags])
        guards = find_guards(remarks, source.read_text(), entry.sizes)
        return Variant(self.compiled(compiler, source, flags).library, remarks, guards)
