"""Finding and starting the `assay` program."""

import json
import os
import secrets
import shutil
import subprocess
from collections.abc import Sequence

Path = str | os.PathLike[str]


class AssayError(RuntimeError):
    """Assay could not do what was asked."""


def find(binary: Path | None = None) -> str:
    """Return the program: `binary`, else $ASSAY_BIN, else `assay` on PATH."""
    name = os.fspath(binary or os.environ.get("ASSAY_BIN") or "assay")
    found = shutil.which(name)
    if found is None:
        raise AssayError(f"cannot find the program {name!r}: install Assay, and put it on PATH or name it in ASSAY_BIN")
    return found


class Server:
    """An `assay serve` on a free port of loopback, which ends with this process however that ends."""

    def __init__(self, flags: Sequence[Path], binary: Path | None) -> None:
        self._owner = os.getpid()
        # The token keeps out the other users of a shared machine.
        self.token = secrets.token_hex(16)
        own = ["--json", "--stop-with-stdin", "--listen=127.0.0.1:0", "--serve.drain_s=0"]
        self._process = subprocess.Popen(
            [find(binary), "serve", *own, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "ASSAY_TOKEN": self.token},
            # Ctrl-C is for the trainer, which may want rewards while it winds down.
            start_new_session=True,
        )
        assert self._process.stdout is not None
        try:
            with self._process.stdout as announcements:
                self.url: str = json.loads(announcements.readline())["url"]
        except ValueError:
            self.stop()
            status = self._process.returncode
            raise AssayError(f"`assay serve` exited with status {status}; its message is on standard error") from None

    def exit_status(self) -> int | None:
        """Return None while the server runs, and in a forked process, which cannot tell."""
        return self._process.poll() if os.getpid() == self._owner else None

    def stop(self) -> None:
        if os.getpid() != self._owner:
            return
        self._process.terminate()
        self._process.wait()
        assert self._process.stdin is not None
        self._process.stdin.close()
