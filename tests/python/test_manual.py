"""Runs each Python snippet of the manual. One that needs a GPU is also compiled without one."""

import ast
import re

import numpy as np
import pytest
import triton.language as tl

import keylink
from compiling import assert_inlined, compile_source, linked_ptx, triton_for_sm_90
from samples import ROOT

PAGE = (ROOT / "docs/python.md").read_text()
PAGES = PAGE + "".join((ROOT / f"docs/{name}.md").read_text() for name in ("rules", "frameworks"))
SNIPPETS = re.findall(r"^```python\n(.*?)^```", PAGES, re.MULTILINE | re.DOTALL)


def needs_gpu(snippet):
    return "cuda" in snippet


KERNELS = list(filter(needs_gpu, SNIPPETS))


def run(snippet, folder, keeps=lambda statement: True):
    path = folder / "snippet.py"  # Triton reads a kernel's source from its file
    path.write_text(snippet)
    module, names = ast.parse(snippet), {"__name__": "snippet"}
    module.body = list(filter(keeps, module.body))
    exec(compile(module, path, "exec"), names)
    return names


@pytest.mark.parametrize(
    "snippet",
    [
        pytest.param(snippet, marks=[pytest.mark.gpu] * needs_gpu(snippet), id=str(number))
        for number, snippet in enumerate(SNIPPETS)
    ],
)
def test_a_snippet_checks_its_own_answer(snippet, tmp_path):
    for library in re.findall(r"^import (cupy|torch)$", snippet, re.MULTILINE):
        pytest.importorskip(library)
    assert "\nassert " in snippet
    run(snippet, tmp_path)


def is_definition(statement):
    if isinstance(statement, ast.Import):
        return statement.names[0].name not in ("cupy", "torch")
    if isinstance(statement, ast.Assign):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.ImportFrom | ast.FunctionDef)


@pytest.mark.parametrize("snippet", KERNELS, ids=["Numba", "CuPy", "Triton"])
def test_a_kernel_compiles(snippet, tmp_path):
    names, index = run(snippet, tmp_path, is_definition), keylink.Index([1])
    if "triton" in names:
        assert_inlined(triton_for_sm_90(names["look_up"], index, tl.int64, BLOCK=4).asm["ptx"])
    elif "source" in names:
        assert b"look_up" in compile_source(names["source"], 90).code
    else:
        floats = np.zeros(1)
        assert_inlined(linked_ptx(names["gather"].py_func, index, np.zeros(1, int), floats, floats))


def test_the_examples_are_listed():
    listed = set(re.findall(r"^\| `(\w+\.py)` \|", PAGE, re.MULTILINE))
    assert listed | {"heisenberg.py"} == {path.name for path in ROOT.glob("examples/python/*.py")}
