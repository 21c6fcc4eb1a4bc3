"""Write a file whole, or not at all."""

import os
import shutil
import tempfile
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
    with tempfile.TemporaryDirectory(prefix=".pdsplit-", dir=target.parent) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
