"""Runs each Python snippet of the manual. One that needs a GPU is also compiled without one."""

import ast
import re

import numpy as np
import pytest
import triton.language as tl

import keylink
from compiling import assert_inlined, compile_source, linked_ptx, triton_for_sm_90
from samples import ROOT, run_ranks

PAGES = "".join(page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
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
def test_a_snippet_checks_its_own_answer(snippet, tmp_path, monkeypatch):
    for library in re.findall(r"^import (cupy|torch)$", snippet, re.MULTILINE):
        pytest.importorskip(library)
    assert "\nassert " in snippet
    if "mpi4py" in snippet:
        program = f"import os; os.chdir({str(tmp_path)!r})\n{snippet}"
        ended = run_ranks("mpi", 2, "-c", program)
        assert ended.returncode == 0, ended.stderr
    else:
        monkeypatch.chdir(tmp_path)
        run(snippet, tmp_path)


def is_definition(statement):
    if isinstance(statement, ast.Import):
        return statement.names[0].name not in ("cupy", "torch")
    if isinstance(statement, ast.Assign):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.ImportFrom | ast.FunctionDef)


@pytest.mark.parametrize("snippet", KERNELS, ids=range(len(KERNELS)))
def test_a_kernel_compiles(snippet, tmp_path):
    names, index = run(snippet, tmp_path, is_definition), keylink.Index([1])
    if "triton" in names:
        assert_inlined(triton_for_sm_90(names["look_up"], index, tl.int64, BLOCK=4).asm["ptx"])
    elif "source" in names:
        assert b"look_up" in compile_source(names["source"], 90).code
    else:
        kernel, floats = names.get("gather") or names["multiply"], np.zeros(1)
        assert_inlined(linked_ptx(kernel.py_func, index, np.zeros(1, int), floats, floats))


def test_the_examples_are_listed():
    listed = set(re.findall(r"^\| `(\w+\.py)` \|", PAGES, re.MULTILINE))
    assert listed | {"heisenberg.py"} == {path.name for path in ROOT.glob("examples/python/*.py")}
