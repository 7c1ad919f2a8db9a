"""The library is the notebooks' export, and is laid out as CONTRIBUTING.md says."""

import ast
import graphlib
import importlib
import inspect
import re
import subprocess
import sys

import nbformat
import pytest
from notebook import ROOT, fresh_export, generated_modules, notebooks, reading_order

SOURCES = {
    ".".join(path.with_suffix("").parts): source
    for path, source in sorted(generated_modules(ROOT).items())
}
# From the lowest up. A folder may import itself, and any folder of an earlier line.
LAYERS = [
    ["core"],
    ["data"],
    ["io", "hawkes.model", "latent.model"],
    ["hawkes.published", "latent.results"],
    ["hawkes.fit", "hawkes.results", "latent.mcmc", "latent.approximate"],
    ["hawkes", "latent"],  # the estimators
    ["hawkes.theory", "latent.theory", "evaluate", "plot", "saving"],
    ["report", "checks", "latent.selection"],
    ["cli"],
]
HEIGHT = {folder: height for height, line in enumerate(LAYERS) for folder in line}


def imported_by(module):
    """Return the library modules that a module imports when it runs."""
    found = set()
    running = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", SOURCES[module])
    for node in ast.walk(ast.parse(running)):
        if isinstance(node, ast.ImportFrom):
            name = "." * node.level + (node.module or "")
            name = importlib.util.resolve_name(name, module.rpartition(".")[0])
            found |= {name, *(f"{name}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    return found & SOURCES.keys()


def folder(module):
    parts = module.split(".")[1:]
    return ".".join(parts[:2]) if ".".join(parts[:2]) in HEIGHT else parts[0]


def may_import(module, other):
    models = {name.split(".")[1] for name in (module, other)}
    lower = HEIGHT[folder(other)] < HEIGHT[folder(module)]
    return models != {"hawkes", "latent"} and (lower or folder(other) == folder(module))


def test_library_equals_a_fresh_export():
    fresh, current = fresh_export(notebooks()), generated_modules(ROOT)
    assert [
        path for path in fresh | current if fresh.get(path) != current.get(path)
    ] == []


def test_every_page_is_in_the_table_of_contents_once():
    texts = [*ROOT.glob("book/*.md"), *ROOT.glob("book/[!_]*/*.md")]
    pages = [*notebooks(), *(path.relative_to(ROOT) for path in texts)]
    assert sorted(reading_order()) == sorted(
        p.with_suffix("").as_posix() for p in pages
    )


def test_the_maps_of_results_name_checks_that_exist():
    from dynnet.core.claims import all_claims

    sources = " | ".join(claim.source.lower() for claim in all_claims())
    for model in "hawkes", "latent":
        text = (ROOT / f"book/evidence/{model}_results.md").read_text("utf-8")
        named = re.findall(r'dn\.verify\("([^"]+)"\)', text)
        assert named and [name for name in named if name.lower() not in sources] == []


def test_notebooks_hold_no_outputs():
    assert not [
        path
        for path in notebooks()
        if any(cell.get("outputs") for cell in nbformat.read(ROOT / path, 4).cells)
    ]


def test_folders_import_only_those_below_them():
    graph = {module: imported_by(module) for module in SOURCES}
    assert "dynnet.core.compile" in graph["dynnet.core.vector_math"]
    assert not [
        f"{module} imports {other}"
        for module, others in graph.items()
        for other in others
        if not may_import(module, other)
    ]
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def public_objects():
    """Yield what `dn`, `dn.hawkes`, `dn.latent`, `dn.plot` and `dn.datasets` offer."""
    import dynnet as dn

    for space in (dn, dn.hawkes, dn.latent, dn.plot, dn.datasets):
        for name in space.__all__:
            value = inspect.unwrap(getattr(space, name))
            documented = inspect.isfunction(value) or inspect.isclass(value)
            if documented and value.__module__.startswith("dynnet"):
                yield f"{space.__name__}.{name}", value


def test_every_public_name_has_a_numpydoc_docstring_with_a_doctest():
    example = re.compile(r"^Examples\n-{8}\n.*>>> ", re.MULTILINE | re.DOTALL)
    found = dict(public_objects())
    assert "dynnet.CommunityHawkes" in found
    assert not [
        name
        for name, value in found.items()
        if not example.search(inspect.cleandoc(value.__doc__ or ""))
    ]


def test_every_public_method_has_a_docstring():
    assert not [
        f"{name}.{method}"
        for name, value in public_objects()
        if inspect.isclass(value)
        for base in value.__mro__
        if base.__module__.startswith("dynnet")
        for method, member in vars(base).items()
        if not method.startswith(("_", "set_"))
        and (inspect.isroutine(member) or isinstance(member, property))
        and not inspect.getdoc(member)
    ]


@pytest.mark.parametrize("statement", ["import dynnet", "import dynnet.cli.commands"])
def test_heavy_packages_load_on_first_use(statement):
    code = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pandas", "matplotlib", "sklearn", "xarray"} & set(loaded)


def test_lock_file_names_no_private_mirror():
    origins = set(re.findall(r"\w+://[^/\"]*", (ROOT / "uv.lock").read_text()))
    assert len(origins) == 2  # one index, and the store of its files
    assert all(re.fullmatch(r"https://[a-z.]+\.org", origin) for origin in origins)
