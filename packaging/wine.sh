#!/usr/bin/env bash
# Try tiapp on a Windows Python, on Linux, under wine.
#
#     packaging/wine.sh SCRATCH                  run the tests, then build the application and try it
#     packaging/wine.sh SCRATCH test [ARGS]      only run pytest
#     packaging/wine.sh SCRATCH build            only build the application, in SCRATCH/tiapp/dist
#     packaging/wine.sh SCRATCH try              only try the application that was built
#     packaging/wine.sh SCRATCH python [ARGS]    run the Windows Python, as in python -m tiapp list
#
# Everything is kept in the folder SCRATCH, for the next time. It needs micromamba, uv and Debian's
# wine, wine64, binutils and fonts-dejavu-core. The workarounds here are for wine 8 alone.
set -euo pipefail
clone=$(realpath "$(dirname "$0")/..")
mkdir -p "${1:?Name a scratch folder. The top of this script says more.}"
scratch=$(realpath "$1")
python=$scratch/python
site=$python/Lib/site-packages
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b"  # wine's own C library lacks what numpy calls
export WINEPATH="Z:$python/Library/bin"
# Off screen, since wine 8 lacks what Qt asks of a desktop. It passes on WINEQT_* as QT_*.
export WINEQT_QPA_PLATFORM=offscreen WINEQT_QPA_FONTDIR=C:/windows/Fonts
unset "${!PYTHON@}"  # the settings of the Python on Linux

set_up_python() {
    rm -rf "$python"
    micromamba create --quiet --yes --prefix "$python" --platform win-64 --channel conda-forge python=3.12
    rm -rf "${python:?}/lib"  # wine would take it for Lib
    rm "$python/DLLs/_wmi.pyd"
    # Later releases of Qt need libraries of Windows that wine lacks.
    grep -viE '^(PySide6|shiboken6)' "$clone/constraints.txt" >"$scratch/constraints.txt"
    uv pip install --quiet --python-version 3.12 --python-platform x86_64-pc-windows-msvc \
        --target "$site" --constraint "$scratch/constraints.txt" --only-binary :all: \
        --requirement "$clone/pyproject.toml" --extra dev --extra freeze \
        PySide6-Essentials==6.8.3 pip setuptools
    printf 'import _winapi\ndel _winapi.CopyFile2\n' >"$site/sitecustomize.py"
    # dask would wait for ever for Windows' coarse clock to give the same time twice.
    sed -i 's/^if WINDOWS and .*/if False:/' "$site/distributed/metrics.py"
    # Wine does not say which process a socket belongs to, so count them all.
    sed -i 's/_pid=self.pid/_pid=-1/' "$site/psutil/_pswindows.py"
}

set_up_wine() {
    wine wineboot --init
    wine winecfg -v win10
    # Libraries written in Rust get their random numbers from this one, which wine lacks.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' \
        >"$scratch/random.def"
    ld -m i386pep --shared -e 0 "$scratch/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    # Off screen, Qt takes the first font that it finds.
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    cp --remove-destination "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"
}

# Work on a copy, so that nothing of Windows is left in the clone.
copy_clone() {
    mkdir -p "$scratch/tiapp"
    cd "$scratch/tiapp"
    find . \( -path ./build -o -path ./dist \) -prune -o -type f ! -name '*.pyc' -exec rm {} +
    git -C "$clone" ls-files -z --cached --others --exclude-standard |
        tar -C "$clone" --create --null --ignore-failed-read --files-from - | tar --extract
}

run_python() { wine "$python/python.exe" "$@"; }

set_up() {
    recipe=$(cat pyproject.toml constraints.txt packaging/wine.sh | sha256sum)
    [ "$recipe" != "$(cat "$scratch/recipe" 2>/dev/null)" ] || return 0
    set_up_python
    set_up_wine
    run_python -m pip install --quiet --no-index --no-deps --no-build-isolation --editable .
    echo "$recipe" >"$scratch/recipe"
}

run_tests() { run_python -m pytest -ra "$@"; }

build() { run_python packaging/freeze.py; }

try() {
    WINEPATH='' run_python packaging/try_program.py dist/tiapp/tiapp-console.exe "Z:$scratch"
    wine cmd /c 'dist\tiapp\install.cmd'
    wine reg query 'HKCU\Software\Classes\tiapp.design\shell\open\command' | grep -F 'tiapp.exe" "%1"'
}

shift
copy_clone
set_up
case ${1:-all} in
all)
    run_tests || failed=1
    build
    try
    exit "${failed:-0}"
    ;;
test) run_tests "${@:2}" ;;
build | try) "$1" ;;
python) run_python "${@:2}" ;;
*) echo "There is no step called $1. The top of this script lists them." >&2 && exit 2 ;;
esac
