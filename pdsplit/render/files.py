"""Write a file whole, or not at all."""

import os
import secrets
import shutil
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write(path: FilePath, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}. Create it first.")
    if target.exists():
        if not target.is_file():
            raise OSError(f"{path} is a pipe or a device. Give the name of an ordinary file.")
        target.open("r+b").close()  # refuses a file that may not be written
    # Made beside the target, so that it gets the folder's usual rights.
    draft = target.with_name(f".pdsplit-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
