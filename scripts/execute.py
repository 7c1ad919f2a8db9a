"""Execute the notebooks, and build the book from them.

The notebooks in the repository hold no outputs. Copies in .executed/ do: the tests
execute each copy once, and the book can be built from the same run.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from notebook import ROOT, notebooks, tool

EXECUTED = ROOT / ".executed"


def is_current(notebook: Path) -> bool:
    """Say whether a copy with the same cells was executed to its end."""
    if not (EXECUTED / notebook).exists():
        return False
    written = nbformat.read(ROOT / notebook, 4).cells
    executed = nbformat.read(EXECUTED / notebook, 4).cells
    return [cell.source for cell in written] == [c.source for c in executed] and all(
        cell.execution_count and all(o.output_type != "error" for o in cell.outputs)
        for cell in executed
        if cell.cell_type == "code" and cell.source.strip()
    )


def execute(chosen: list[Path], *pytest_arguments: str) -> int:
    """Copy the chosen notebooks, and run them under pytest on two workers."""
    for notebook in chosen:
        (EXECUTED / notebook).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / notebook, EXECUTED / notebook)
    # On a new machine the first import prints a notice, which would land on a page.
    import matplotlib.font_manager  # noqa: F401

    # Two workers fill two cores, so idle BLAS threads would only spin.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    options = ["--nbmake", "--overwrite", "--nbmake-timeout=600"]
    options += ["-q", "-n2", "--dist=worksteal"]
    copies = [EXECUTED / notebook for notebook in chosen]
    return tool("pytest", *options, *pytest_arguments, *copies)


def build(pdf: bool) -> int:
    """Build the site or the PDF from the executed copies. A warning is an error."""
    for stale in (".doctrees", "jupyter_execute", "latex" if pdf else "html"):
        shutil.rmtree(ROOT / "book" / "_build" / stale, ignore_errors=True)
    os.environ["DYNNET_EXECUTED"] = str(EXECUTED)
    options = ["--config", "book/_config.yml", "--toc", "_toc.yml"]
    options += ["--path-output", "book", "--builder", "latex" if pdf else "html"]
    status = tool("jupyter-book", "build", ".", *options, "-qW", "--keep-going")
    if status or not pdf:
        return status
    latexmk = ["latexmk", "-pdfxe", "-silent", "-halt-on-error", "dynnet.tex"]
    return subprocess.run(latexmk, cwd=ROOT / "book/_build/latex").returncode


def main() -> int:
    if sys.argv[1] == "test":
        return execute(notebooks(), "tests", "dynnet", *sys.argv[2:])
    parser = argparse.ArgumentParser(prog="scripts/book", description="Build the book.")
    parser.add_argument(
        "--reuse",
        action="store_true",
        help="execute only notebooks that changed since scripts/test or the last "
        "build; a change to the library alone goes unnoticed",
    )
    parser.add_argument(
        "--pdf", action="store_true", help="write book/_build/latex/dynnet.pdf"
    )
    arguments = parser.parse_args(sys.argv[2:])
    if arguments.pdf and not shutil.which("latexmk"):
        parser.error("--pdf needs latexmk and XeLaTeX; see CONTRIBUTING.md")
    pending = [n for n in notebooks() if not (arguments.reuse and is_current(n))]
    return (execute(pending) if pending else 0) or build(arguments.pdf)


if __name__ == "__main__":
    sys.exit(main())
