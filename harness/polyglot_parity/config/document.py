"""Joins a configuration file with those it includes, and remembers where each key was written."""

import glob
import os
import tomllib
import types
import typing
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec

from polyglot_parity.config.shape import ConfigFile
from polyglot_parity.errors import UsageError
from polyglot_parity.wording import listed, suggestion

MAX_CONFIG_BYTES = 8 * 2**20

KeyPath = tuple[str, ...]


class Document:
    def __init__(self, path: Path) -> None:
        self.root = path.parent
        self.files: dict[Path, None] = {}
        self._origins: dict[KeyPath, Path] = {(): path}
        self._merged: dict[str, Any] = {}
        self._add(path)
        self.content: ConfigFile = self._convert(self._merged, ConfigFile, ())

    def origin(self, key: KeyPath) -> Path:
        while key not in self._origins:
            key = key[:-1]
        return self._origins[key]

    def error(self, key: KeyPath, problem: str, file: Path | None = None) -> UsageError:
        place = [os.path.relpath(file or self.origin(key), self.root), ".".join(key).replace(".[", "[")]
        return UsageError(": ".join(filter(None, [*place, problem])))

    def require(self, key: KeyPath, name: str, known: Collection[str], what: str) -> None:
        if name not in known:
            raise self.error(key, f'"{name}" is not {what}. {suggestion(name, known)}')

    def _add(self, file: Path) -> None:
        self.files[file] = None
        content = self._parse(file)
        patterns = self._convert(content.pop("include", []), list[str], ("include",), file)
        self._merge(self._merged, content, (), file)
        for pattern in patterns:
            matches = sorted(glob.glob(pattern, root_dir=file.parent, recursive=True))
            if not matches:
                raise self.error(("include",), f'"{pattern}" matches no file. Correct or remove it.', file)
            for match in matches:
                if (included := Path(os.path.normpath(file.parent / match))) not in self.files:
                    self._add(included)

    def _parse(self, file: Path) -> dict[str, Any]:
        try:
            if file.stat().st_size > MAX_CONFIG_BYTES:
                raise self.error((), "is over the limit of 8 MiB. Split it with `include`.", file)
            return tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise self.error((), "is not UTF-8. Save it as UTF-8.", file) from None
        except RecursionError:
            raise self.error((), "is nested too deeply to read.", file) from None
        except (ValueError, OSError) as error:
            raise self.error((), f"cannot be read as TOML: {error}", file) from None

    def _merge(self, target: dict[str, Any], addition: dict[str, Any], at: KeyPath, file: Path) -> None:
        for name, value in addition.items():
            key = (*at, name)
            # A suite may be spread over files, but one case, table or implementation may not.
            spreads = len(key) <= (3 if key[0] == "suites" else 1)
            if name not in target:
                target[name] = value
                self._origins[key] = file
            elif spreads and isinstance(value, dict) and isinstance(target[name], dict):
                self._merge(target[name], value, key, file)
            else:
                other = os.path.relpath(self.origin(key), self.root)
                raise self.error(key, f"is also declared in {other}. Keep one.", file)

    def _convert(self, value: Any, kind: Any, key: KeyPath, file: Path | None = None) -> Any:
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            # msgspec's paths omit dictionary keys, so descend to the innermost value that fails.
            for name, child, child_kind in self._children(value, kind, key):
                self._convert(child, child_kind, (*key, name), file)
            raise self.error(key, _explain(error, kind), file) from None

    def _children(self, value: Any, kind: Any, key: KeyPath) -> Iterator[tuple[str, Any, Any]]:
        for option in _options(kind):
            container, arguments = typing.get_origin(option), typing.get_args(option)
            if isinstance(value, dict) and container is dict:
                yield from ((name, child, arguments[1]) for name, child in value.items())
            elif isinstance(value, list) and container is tuple and arguments[-1] is ...:
                yield from ((f"[{index}]", child, arguments[0]) for index, child in enumerate(value))
            elif isinstance(value, dict) and isinstance(option, type) and issubclass(option, msgspec.Struct):
                fields = {field.encode_name: field.type for field in msgspec.structs.fields(option)}
                for name, child in value.items():
                    if name not in fields:
                        raise self.error((*key, name), f"unknown key. {suggestion(name, fields)}")
                    yield name, child, fields[name]


def _options(kind: Any) -> tuple[Any, ...]:
    return typing.get_args(kind) if typing.get_origin(kind) in (typing.Union, types.UnionType) else (kind,)


def _explain(error: msgspec.ValidationError, kind: Any) -> str:
    literals = [option for option in _options(kind) if typing.get_origin(option) is typing.Literal]
    choices = [f'"{choice}"' for literal in literals for choice in typing.get_args(literal)]
    text = str(error).replace("`object`", "a table").replace("Object missing required field", "Needs the key")
    return f"{text}. The choices are {listed(choices)}." if choices else f"{text}."
