"""python -m clquilt script.py: runs an unchanged script under the drop-in BLAS."""

import os
import sys
from pathlib import Path

from . import _core

_USAGE = """usage: python -m clquilt script.py [argument ...]
       python -m clquilt -m module [argument ...]

Runs Python with clquilt's BLAS preloaded, so that large matrix products go to the
OpenCL devices. CLQUILT_DEVICES chooses those, and CLQUILT_LOG=info shows each plan."""


def _main(arguments: list[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(_USAGE, file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    library = Path(_core.__file__).with_name("libclquilt_blas.so")
    environment = dict(os.environ)

    def prepend(variable: str, item: object) -> None:
        environment[variable] = ":".join(filter(None, [str(item), os.getenv(variable)]))

    # LD_PRELOAD cannot hold a path with a space, but the search path can.
    if " " in str(library):
        prepend("LD_LIBRARY_PATH", library.parent)
        prepend("LD_PRELOAD", library.name)
    else:
        prepend("LD_PRELOAD", library)
    # Keeps the interpreter's own options, as in `python -u -m clquilt`.
    before = sys.orig_argv[1 : -len(arguments)]
    options = before[:-2] if before[-2:] == ["-m", "clquilt"] else []
    os.execve(sys.executable, [sys.executable, *options, *arguments], environment)


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
