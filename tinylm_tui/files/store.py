"""Runs and pasted data, kept privately in the user's data folder. Every call blocks.

Several apps can share it without a lock: a file appears whole or not at all, data is written
before the run that needs it, and any file may turn out to have been deleted meanwhile.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from tinylm_tui.core.errors import UserError
from tinylm_tui.core.prose import fingerprint_of
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.files import access, checkpoints, texts
from tinylm_tui.files.reading import LoadedNames, LoadedText, Options, read_names, read_text
from tinylm_tui.files.source import Progress, Source, comes_bundled, from_file
from tinylm_tui.files.store_entries import (
    Entry,
    file_name,
    key_for,
    pack_data,
    read_entry,
    unpack_data,
)
from tinylm_tui.files.writing import UNFINISHED, write_whole

__all__ = ["MOST_BYTES", "MOST_ENTRIES", "Entry", "Store"]

MOST_ENTRIES = 200
MOST_BYTES = 1_000_000_000
_ABANDONED = 3600  # seconds, after which no app can still be in the middle of keeping a run


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self._given = folder

    @cached_property
    def folder(self) -> Path:
        if self._given is not None:
            return self._given
        from platformdirs import user_data_path

        return user_data_path("tinylm-tui", appauthor=False) / "kept"

    def keep(self, snapshot: Snapshot, data: LoadedNames | LoadedText | None) -> Path:
        """Replace what was kept of this run, and remember how to find its data again."""
        with self._using("write"):
            if data and not snapshot.stage:  # an assistant opens by itself
                self._keep_data(data, snapshot.fingerprint)
            path = self._write(key_for("run", snapshot.id), checkpoints.to_bytes(snapshot))
            self._trim(path.stem)
            return path

    def keep_pasted(self, loaded: LoadedNames | LoadedText) -> None:
        """Keep what was pasted or piped. Files and bundled data need no keeping."""
        with self._using("write"):
            if not loaded.source.path and (path := self._keep_data(loaded)):
                self._trim(path.stem)

    def entries(self) -> list[Entry]:
        """Newest first."""
        with self._using("read"):
            found = filter(None, map(read_entry, self._files("run", "list", "text")))
            return sorted(found, key=lambda entry: entry.saved_at, reverse=True)

    def count(self) -> int:
        with self._using("read"):
            return len(self._files("run", "list", "text"))

    def open_run(self, key: str) -> Snapshot:
        with self._using("read"):
            return checkpoints.read(self._existing(key))

    def open_pasted(self, key: str, progress: Progress) -> LoadedNames | LoadedText:
        with self._using("read"):
            source, options = unpack_data(self._existing(key))
        return (read_text if key.startswith("text") else read_names)(source, options, progress)

    def find_data(self, snapshot: Snapshot, progress: Progress) -> LoadedNames | None:
        """The list that a run learned from: kept here, still in the user's file, or bundled."""
        for source, options in self._sources(snapshot):
            if found := checkpoints.read_if_learned(snapshot, source, options, progress):
                return found
        return checkpoints.bundled_data(snapshot, progress)

    def find_text(self, snapshot: Snapshot, progress: Progress) -> LoadedText | None:
        """Likewise for the text that a GPT learned from."""
        for source, options in self._sources(snapshot):
            if found := texts.read_if_learned(snapshot, source, options, progress):
                return found
        return texts.bundled_text(snapshot, progress)

    def _sources(self, snapshot: Snapshot) -> Iterator[tuple[Source, Options]]:
        access.require()
        for kind in (snapshot.network.reads, "path"):
            try:
                source, options = unpack_data(self._path(key_for(kind, snapshot.fingerprint)))
                if source.path and Path(source.path).is_file():  # a pipe might never end
                    source = from_file(source.path)
            except (UserError, OSError):
                continue
            yield source, options

    def delete(self, key: str) -> None:
        with self._using("delete from"):
            path = self._path(key)
            entry = read_entry(path)
            path.unlink(missing_ok=True)
            if entry and entry.fingerprint not in {other.fingerprint for other in self.entries()}:
                self._path(key_for("path", entry.fingerprint)).unlink(missing_ok=True)

    @contextmanager
    def _using(self, doing: str) -> Iterator[None]:
        access.require()
        with access.user_path(str(self.folder), doing):
            yield

    def _path(self, key: str) -> Path:
        if (name := file_name(key)) is None:
            raise UserError(f'Nothing is kept as "{key}".')
        return self.folder / name

    def _existing(self, key: str) -> Path:
        if not (path := self._path(key)).is_file():
            raise UserError("That has been deleted meanwhile.")
        return path

    def _files(self, *kinds: str) -> list[Path]:
        try:
            paths = list(self.folder.iterdir())
        except FileNotFoundError:
            return []
        return [p for p in paths if p.name.startswith(kinds) and p.name == file_name(p.stem)]

    def _write(self, key: str, contents: bytes) -> Path:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(str(path := self._path(key)), contents, replace=True, private=True)
        return path

    def _keep_data(self, loaded: LoadedNames | LoadedText, fingerprint: str = "") -> Path | None:
        source = loaded.source
        if comes_bundled(source):
            return None
        contents = pack_data(source, loaded.options)
        if isinstance(loaded, LoadedText):
            kind, fingerprint = "text", fingerprint or fingerprint_of(texts.as_written(loaded))
        else:
            kind, fingerprint = "list", loaded.names.fingerprint
        key = key_for("path" if source.path else kind, fingerprint)
        with suppress(FileNotFoundError):
            if (path := self._path(key)).read_bytes() == contents:
                os.utime(path)
                return path
        return self._write(key, contents)

    def _trim(self, just_kept: str) -> None:
        """Delete the oldest until the rest fit. Pasted data stays while a run needs it."""
        entries = self.entries()
        while len(entries) > MOST_ENTRIES or sum(entry.size for entry in entries) > MOST_BYTES:
            needed = {key_for(kind, e.fingerprint) for e in entries for kind in ("list", "text")}
            needed.add(just_kept)
            if not (spare := [entry for entry in entries if entry.key not in needed]):
                break
            entries.remove(spare[-1])
            self._path(spare[-1].key).unlink(missing_ok=True)
        needed = {key_for("path", entry.fingerprint) for entry in entries}
        unused = [path for path in self._files("path") if path.stem not in needed]
        for path in [*unused, *self.folder.glob(UNFINISHED.format("*"))]:
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _ABANDONED:
                    path.unlink()
