import copy
import gc
import io

import pytest
import torch

import keylink
import keylink.torch
from samples import run_python

KEYS = [900, 17, 42]
QUERIES = [[42, 5], [900, 17]]
POSITIONS = [[2, -1], [0, 1]]


class Model(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, keys=KEYS):
        super().__init__()
        self.index = keylink.torch.Table(keylink.Index(keys))
        self.weights = keylink.torch.Table(keylink.FrozenMap(keys, [[key, 0.5] for key in keys]))

    def forward(self, queries):
        weights = self.weights.get(queries + 0, 8.0).sum(-1)
        return self.index(queries) + weights * ~self.index.contains(queries)


ANSWERS = [[2, 15], [0, 1]]


@pytest.fixture
def queries(device):
    return torch.tensor(QUERIES, device=device)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_model_compiles_whole(queries, device, backend):
    compiled = torch.compile(Model().to(device), fullgraph=True, backend=backend)
    assert compiled(queries).tolist() == ANSWERS


def test_an_exported_model_has_its_tables(queries, device):
    file = io.BytesIO()
    torch.export.save(torch.export.export(Model().to(device), (queries,)), file)
    file.seek(0)
    assert torch.export.load(file).module()(queries).tolist() == ANSWERS


def test_vmap_takes_any_axis(queries, device):
    assert torch.vmap(Model().to(device), 1, 1)(queries).tolist() == ANSWERS
    rows = keylink.torch.Table(keylink.Index(queries.T.contiguous()))
    assert torch.vmap(rows, 1)(queries).tolist() == [0, 1]


def test_a_checkpoint_replaces_a_table_of_another_size(queries, device):
    file = io.BytesIO()
    torch.save(Model().state_dict(), file)
    file.seek(0)
    model = Model(list(range(5000, 0, -3))).to(device)
    assert model(queries).tolist() != ANSWERS
    model.load_state_dict(torch.load(file))
    assert model(queries).tolist() == copy.deepcopy(model).half()(queries).tolist() == ANSWERS
    with pytest.raises(TypeError, match="unlike this module's table"):
        model.index.load_state_dict(model.weights.state_dict())
    assert model.index.table[42] == 2


def test_a_block_that_is_overwritten_is_read_again():
    module = keylink.torch.Table(keylink.Index(KEYS))
    assert module(torch.tensor([2, 42])).tolist() == [-1, 2]
    other = keylink.torch.Table(keylink.Index([3, 2, 2**40], layout="hashed", format=1))
    module.block.copy_(other.block)
    assert module(torch.tensor([2, 42])).tolist() == [1, -1]


def test_the_ops_keep_no_table_alive():
    gc.collect()
    before = len(keylink.torch._tables)
    model = Model()
    model(torch.tensor(QUERIES))
    assert len(keylink.torch._tables) == before + 2
    del model
    gc.collect()
    assert len(keylink.torch._tables) == before


def test_a_table_that_may_grow_is_refused_and_a_fixed_one_is_shared(device):
    table = keylink.HashMap("int64", "int64", capacity=10, device=device)
    with pytest.raises(BufferError, match=r"set_growth\(0\)"):
        keylink.torch.Table(table)
    table.set_growth(0)
    module, keys = keylink.torch.Table(table), torch.tensor([5, 9, 5], device=device)
    table.encode([9])
    encode = torch.compile(module.encode, fullgraph=True, backend="aot_eager")
    assert encode(keys, 10).tolist() == module(keys).tolist() == [1, 0, 1]
    assert table[5] == 1
    with pytest.raises(TypeError, match="find needs Index"):
        module.find(keys)


def test_forked_workers_look_up():
    index = keylink.torch.Table(keylink.Index(KEYS))
    loader = torch.utils.data.DataLoader(
        torch.tensor(QUERIES), None, num_workers=2, collate_fn=index, multiprocessing_context="fork"
    )
    assert [batch.tolist() for batch in loader] == POSITIONS


def test_plain_calls_work_in_compiled_code(queries, device):
    index = keylink.Index(KEYS, device=device)
    counts = keylink.HashMap("int64", "int64", device=device)

    @torch.compile(backend="aot_eager")
    def compiled(keys):
        counts.add(keys + 0, 1)
        return index.find(keys * 1) * counts.get(keys)

    assert compiled(queries).tolist() == POSITIONS
    assert compiled(queries.flip(0)).tolist() == [[0, 2], [4, -2]]


@pytest.mark.gpu
def test_a_cuda_graph_replays_the_lookups():
    model, queries = Model().cuda(), torch.zeros(2, 2, dtype=torch.int64, device="cuda")
    model(queries)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        answers = model(queries)
    queries.copy_(torch.tensor(QUERIES))
    graph.replay()
    assert answers.tolist() == ANSWERS


def test_the_package_alone_loads_no_framework():
    names = "{'torch', 'jax', 'numba', 'cupy', 'triton', 'pandas'}"
    ended = run_python("-c", f"import keylink, sys; print({names} & set(sys.modules))")
    assert ended.stdout.strip() == "set()"
