"""Edit a notebook as MyST text, and export the library from the notebooks.

open nbs/hawkes/em.ipynb    write .scratch/hawkes/em.md
save nbs/hawkes/em.ipynb    read that text back, then format, export and lint
run  nbs/hawkes/em.ipynb    execute a copy; print its text and keep its figures
export                      regenerate dynnet/ from nbs/
"""

import argparse
import base64
import fcntl
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ROOT / ".scratch"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def tool(name: str, *arguments: object, cwd: Path = ROOT) -> int:
    command = [str(Path(sys.executable).with_name(name)), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=False).returncode


def text_path(notebook: Path) -> Path:
    return SCRATCH / notebook.parent.name / f"{notebook.stem}.md"


def notebooks() -> list[Path]:
    """Return every notebook of the book, relative to the project's root."""
    found = [*ROOT.glob("book/*.ipynb"), *ROOT.glob("nbs/*/*.ipynb")]
    return sorted(path.relative_to(ROOT) for path in found)


def reading_order() -> list[str]:
    """Return the pages of the table of contents, without their suffixes."""
    return re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())


def generated_modules(root: Path) -> dict[Path, str]:
    return {
        path.relative_to(root): path.read_text()
        for path in (root / "dynnet").rglob("*.py")
        if path.name not in ("__init__.py", "_modidx.py")
    }


def fresh_export() -> dict[Path, str]:
    """Export into an empty folder, so that no orphaned module survives."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(ROOT / "nbs", root / "nbs")
        shutil.copy(ROOT / "settings.ini", root)
        if tool("nbdev_export", cwd=root):
            raise SystemExit("nbdev_export failed")
        return generated_modules(root)


def export() -> None:
    current, fresh = generated_modules(ROOT), fresh_export()
    for orphan in current.keys() - fresh.keys():
        (ROOT / orphan).unlink()
    for path, source in fresh.items():
        # Untouched files keep their compiled kernels.
        if current.get(path) != source:
            (ROOT / path).write_text(source)


def open_as_text(notebook: Path) -> None:
    import jupytext

    text = text_path(notebook)
    text.parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(jupytext.read(notebook), text, fmt="md:myst")
    print(text.relative_to(ROOT))


def save(notebook: Path) -> None:
    import jupytext
    import nbformat

    edited = jupytext.reads(text_path(notebook).read_text(), fmt="md:myst")
    edited.metadata = {"kernelspec": KERNEL}
    old_cells = nbformat.read(notebook, 4).cells if notebook.exists() else []
    # Cell ids appear in the exported modules, so keep them where cells line up.
    for cell, old in zip(edited.cells, old_cells, strict=False):
        cell.id = old.id
    draft = text_path(notebook).with_suffix(".ipynb")
    nbformat.write(edited, draft)
    if tool("ruff", "format", "--quiet", draft):
        raise SystemExit(f"{notebook} is unchanged: its text has a syntax error")
    tool("nbdev_clean", "--fname", draft)
    draft.replace(notebook)


def run(notebook: Path) -> None:
    import nbclient
    import nbformat

    executed = nbformat.read(notebook, 4)
    try:
        nbclient.execute(
            executed,
            cwd=notebook.parent,
            timeout=600,
            extra_arguments=["--log-level=ERROR"],
        )
    finally:
        for number, cell in enumerate(executed.cells):
            for output in cell.get("outputs", []):
                data = output.get("data", {})
                if "image/png" in data:
                    figure = text_path(notebook).with_suffix(f".{number}.png")
                    figure.write_bytes(base64.b64decode(data["image/png"]))
                    print(figure.relative_to(ROOT))
                else:
                    print(output.get("text", data.get("text/plain", "")).rstrip())


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["open", "save", "run", "export"])
    parser.add_argument("notebooks", nargs="*", type=lambda name: Path(name).resolve())
    arguments = parser.parse_args()
    for notebook in arguments.notebooks:
        text_path(notebook).parent.mkdir(parents=True, exist_ok=True)
        {"open": open_as_text, "save": save, "run": run}[arguments.action](notebook)
    if arguments.action not in ("save", "export"):
        return 0
    SCRATCH.mkdir(exist_ok=True)
    with open(SCRATCH / "export.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        export()
    modules = [
        ROOT / "dynnet" / path.parent.name / f"{path.stem}.py"
        for path in arguments.notebooks
    ]
    targets = [*arguments.notebooks, *filter(Path.exists, modules)]
    return tool("ruff", "check", "--quiet", "--output-format", "concise", *targets)


if __name__ == "__main__":
    sys.exit(main())
