"""Build the self-contained application, and an archive of it, in dist.

It needs `pip install ".[freeze]"`.
"""

import lzma
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QGuiApplication, QIcon

from tiapp.cli.options import progress_bar
from tiapp.precompiling import compile_portably
from tiapp.version import VERSION

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
ICON = ROOT / "resources" / "icons" / "tiapp.svg"


def main() -> None:
    with progress_bar("Compiling") as progress:
        compile_portably(progress, BUILD / "precompiled")
    freeze()
    print(f"Wrote {archive()}")


def freeze() -> None:
    application = QGuiApplication(["freeze", "-platform", "offscreen"])
    QIcon(str(ICON)).pixmap(512).save(str(BUILD / "tiapp.png"))
    application.shutdown()
    paths = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    PyInstaller.__main__.run([str(HERE / "tiapp.spec"), "--noconfirm", *paths])
    extras = [ROOT / "LICENSE"]
    if sys.platform == "linux":
        extras += [ICON, *(HERE / "linux").iterdir()]
        strip_libraries()
    elif sys.platform == "win32":
        extras += (HERE / "windows").iterdir()
    for path in extras:
        shutil.copy(path, DIST / "tiapp")


def strip_libraries() -> None:
    """Those in a wheel's .libs folder have been patched, and `strip` would break them."""
    for library in (DIST / "tiapp").rglob("*.so*"):
        if not (library.is_symlink() or library.parent.suffix == ".libs"):
            subprocess.run(["strip", library], check=True)


def archive() -> Path:
    """Windows 10 opens only zip files, and elsewhere a tar file keeps the symbolic links."""
    stem = DIST / f"tiapp-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(stem), "zip", DIST, "tiapp"))
    folder, path = "tiapp.app" if sys.platform == "darwin" else "tiapp", Path(f"{stem}.tar.xz")
    reach = 2**27  # from numpy's copy of OpenBLAS to scipy's, which is much the same
    for_machine_code = [
        {"id": lzma.FILTER_X86},
        {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": reach},
    ]
    with (
        lzma.open(path, "wb", filters=for_machine_code) as packed,
        tarfile.open(fileobj=packed, mode="w|") as tar,
    ):
        tar.add(DIST / folder, folder)
    return path


if __name__ == "__main__":
    main()
