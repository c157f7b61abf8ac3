# The PyInstaller recipe, for Linux, Windows and macOS alike. packaging/freeze.py runs it.
import re
import sys
from collections import defaultdict
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_submodules

from tiapp.version import VERSION

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "build" / "tiapp.png")
BACKENDS = ["agg", "pdf", "svg"]  # of matplotlib, for saving charts
MANUAL = [*(ROOT / "docs").rglob("*"), ROOT / "README.md", ROOT / "LICENSE", ROOT / "CITATION.cff"]
resources = [
    (str(path), str("tiapp" / path.parent.relative_to(ROOT)))
    for path in (*(ROOT / "resources").rglob("*"), *MANUAL)
    if path.is_file() and path.suffix != ".pyc"
]
# The lists of public names, which are read as the packages are imported.
stubs = [(str(path), str(path.parent.relative_to(ROOT))) for path in ROOT.glob("tiapp/**/*.pyi")]
UNUSED_MODULES = [
    # What only developers and clusters have, and what libraries would use if they found it.
    *"dask distributed fsspec hypothesis mypy openpyxl pytest selenium setuptools tkinter yaml".split(),
    *"contourpy curses pydoc_data pygments readline scipy.signal sqlite3 tornado".split(),
    *"_hashlib _ssl certifi ssl".split(),  # OpenSSL: tiapp has no HTTPS, and hashlib works without
    *(f"numba.np.ufunc.{name}pool" for name in ("omp", "tbb")),  # for parallel=True
    "_polars_runtime_32",  # it needs AVX2; the other runtime runs anywhere
    *(f"PIL.{name}" for name in "_avif _imagingcms _imagingft _imagingtk _webp".split()),
    *(f"PySide6.Qt{name}" for name in "DBus Network Test UiTools".split()),
]
# Qt's plug-ins for desktops. Others bring whole libraries along, such as GTK and Qt Quick.
QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)|styles/|iconengines/"
    r"|imageformats/(lib)?q(gif|ico|jpeg|svg)|platforminputcontexts/lib(compose|ibus)"
    r"|platformthemes/libqxdg|wayland-decoration|wayland-shell-integration/libxdg|wayland-graphics"
)
UNUSED_FILES = re.compile(
    r"PySide6/(.*translations/|opengl32sw)|pyqtgraph/icons/peegee/|mpl-data/(images|sample_data)/"
    r"|mpl-data/fonts/(afm/|pdfcorefonts/|ttf/(cm|STIX|DejaVuSerif|DejaVuSansMono))"
)


def is_used(entry):
    name = Path(entry[0]).as_posix()
    if "PySide6/" in name and "/plugins/" in name:
        return bool(QT_PLUGINS.search(name))
    return not UNUSED_FILES.search(name)


def library_of(path):
    """A name for a library, whatever its case, and for all the files of a macOS framework."""
    framework = re.search(r"(\w+)\.framework", path)
    return (framework[1] if framework else Path(path).name).lower()


def orphans_among(binaries):
    """Qt's unused plug-ins, and the libraries that only they link to."""
    links = defaultdict(set)
    for name, source, kind in binaries:
        if kind != "SYMLINK":
            links[library_of(name)] |= {library_of(each) for each, _ in get_imports(source)}

    def linked_from(libraries):
        more = libraries.union(*(links.get(each, ()) for each in libraries))
        return libraries if more == libraries else linked_from(more)

    unused = linked_from({library_of(entry[0]) for entry in binaries if not is_used(entry)})
    return unused - linked_from(links.keys() - unused)


def without_copies(entries):
    """Linux wheels name each library in .libs by its hash, so a repeated name becomes a link."""
    first = {}
    for name, source, kind in entries:
        path = Path(name)
        if sys.platform == "linux" and path.parent.suffix == ".libs" and kind == "BINARY":
            if first.setdefault(path.name, name) != name:
                source, kind = f"../{first[path.name]}", "SYMLINK"
        yield name, source, kind


analysis = Analysis(
    [str(ROOT / "tiapp" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=resources + stubs + [(str(ROOT / "build/precompiled/*.gz"), "tiapp/precompiled")],
    hiddenimports=[
        *collect_submodules("tiapp"),
        *(f"matplotlib.backends.backend_{name}" for name in BACKENDS),
    ],
    hooksconfig={"matplotlib": {"backends": BACKENDS}},
    excludes=UNUSED_MODULES,
)
orphans = orphans_among(analysis.binaries)
contents = [
    entry
    for entry in without_copies(analysis.binaries + analysis.datas)
    if is_used(entry) and library_of(entry[0]) not in orphans
]
archive = PYZ(analysis.pure)
# Only Windows tells the two kinds of program apart: tiapp-console is the one that can print.
names = {"tiapp": False, "tiapp-console": True} if sys.platform == "win32" else {"tiapp": False}
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else ICON,
    )
    for name, console in names.items()
]
folder = COLLECT(*programs, contents, name="tiapp")
if sys.platform == "darwin":
    document = {
        "CFBundleTypeName": "tiapp design",
        "CFBundleTypeExtensions": ["toml"],
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Alternate",
    }
    BUNDLE(
        folder,
        name="tiapp.app",
        icon=ICON,
        version=VERSION,
        info_plist={"CFBundleDocumentTypes": [document], "NSHighResolutionCapable": True},
    )
