"""An embedding over sparse 64-bit IDs. It gains IDs as it trains, and is saved and resumed."""

import argparse
import io
from typing import Any

import torch

import keylink
import keylink.torch

ROWS, WIDTH, STEPS = 1000, 4, 120


class SparseEmbedding(torch.nn.Module):  # type: ignore[misc]
    """The first `rows` distinct IDs get a row each, and all others share row 0."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        vocabulary = keylink.HashMap(torch.int64, torch.int64, capacity=rows)
        vocabulary.set_growth(0)
        self.rows = rows
        self.vocabulary = keylink.torch.Table(vocabulary)
        self.embedding = torch.nn.Embedding(rows + 1, width)

    def forward(self, ids: Any) -> Any:
        if self.training:
            numbers = self.vocabulary.encode(ids, self.rows)
        else:
            numbers = self.vocabulary.get(ids, -1)
        return self.embedding(numbers + 1)


def batch(step: int, device: str) -> tuple[Any, Any]:
    """IDs, and the vectors that they should learn."""
    small = torch.randint(ROWS, (512,), generator=torch.Generator().manual_seed(step)).to(device)
    return small * 9_007_199_254_740_993, torch.sin(small[:, None] * torch.arange(WIDTH).to(device))


def train(model: Any, steps: range, device: str) -> float:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for step in steps:
        ids, wanted = batch(step, device)
        loss = (model(ids) - wanted).square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return float(loss.detach())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    device = parser.parse_args().device

    model = SparseEmbedding(ROWS, WIDTH).to(device)
    first_loss = train(model, range(2), device)
    checkpoint = io.BytesIO()
    torch.save(model.state_dict(), checkpoint)
    checkpoint.seek(0)
    resumed = SparseEmbedding(ROWS, WIDTH).to(device)
    resumed.load_state_dict(torch.load(checkpoint))

    loss = train(model, range(2, STEPS), device)
    train(resumed, range(2, STEPS), device)
    print(f"{resumed.vocabulary.table}\nthe loss fell from {first_loss:.1f} to {loss:.1e}")
    torch.testing.assert_close(resumed.embedding.weight, model.embedding.weight)
    if not loss < first_loss / 1000:
        raise SystemExit("the model did not learn")


if __name__ == "__main__":
    main()
