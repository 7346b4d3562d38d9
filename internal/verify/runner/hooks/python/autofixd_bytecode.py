"""Keeps what Python compiles, by the source's content.

Every check starts in a clean copy, where Python would compile the project again, and all that uv or Poetry
installed. Its own cache will not do: it goes by size and whole seconds, and so can miss a change.
"""

# These two are built in. Any other import would come before a project's own patching, such as gevent's.
import _imp
import marshal
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType


def warnings_may_fail() -> bool:
    """Only the compiler gives its warnings, so it must run wherever one would be an error."""
    filters = getattr(sys.modules.get("warnings"), "filters", [])
    return any(
        action == "error" and (issubclass(SyntaxWarning, kind) or issubclass(DeprecationWarning, kind))
        for action, _, kind, _, _ in filters
    )


def keep_in(cache: str) -> None:
    folder = f"{cache}/{sys.implementation.name}-{sys.hexversion:x}-{sys.flags.optimize}"
    plain_compile = SourceFileLoader.source_to_code

    def compile_once(loader: SourceFileLoader, data: bytes, path: str, *name: str, **options: int) -> CodeType:
        # Other loaders, and callers with options, may want other code for the same source.
        if type(loader) is not SourceFileLoader or type(data) is not bytes or options or warnings_may_fail():
            return plain_compile(loader, data, path, *name, **options)
        file = f"{folder}/{_imp.source_hash(0, data).hex()}"
        try:
            code = marshal.loads(loader.get_data(file))
            _imp._fix_co_filename(code, path)
            return code
        except (OSError, EOFError, ValueError, TypeError):
            pass  # An error in the source must not show this one as its cause.
        kept = marshal.dumps(plain_compile(loader, data, path, *name))
        loader.set_data(file, kept)
        # Storing can change the order of a constant set, and a run must not depend on what was kept.
        return marshal.loads(kept)

    # Python leaves its loader's frames out of a syntax error's traceback, and knows them by their file.
    _imp._fix_co_filename(compile_once.__code__, plain_compile.__code__.co_filename)
    SourceFileLoader.source_to_code = compile_once
