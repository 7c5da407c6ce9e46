"""Context from the utterances before and after: equation 1."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from hgf.nn.cpu.gru_steps import GRUSteps
from hgf.nn.cpu.onednn_linear import linear

LONGEST_PACKED = 256  # Past this many utterances, each dialogue goes through the RNN alone.


class ContextRNN(nn.Module):
    """A bidirectional RNN over each dialogue: `(nodes, in_width)` to `(nodes, width)`.

    Call it with the nodes and `batch.lengths`.

    Args:
        in_width: The width of the input.
        width: The width of the output, of which each direction gives half.
        kind: `nn.GRU` or `nn.LSTM`.
        layers: How many are stacked.
    """

    def __init__(
        self, in_width: int, width: int, kind: type[nn.GRU | nn.LSTM] = nn.GRU, layers: int = 1
    ) -> None:
        super().__init__()
        self.rnn = kind(in_width, width // 2, layers, batch_first=True, bidirectional=True)
        # PyTorch scales these by the hidden width alone, so a wide input saturates the gates.
        for weight in self._both("weight_ih"):
            nn.init.uniform_(weight, -(in_width**-0.5), in_width**-0.5)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        if x.is_cpu and isinstance(self.rnn, nn.GRU) and self.rnn.num_layers == 1:
            return self._gru_on_cpu(x, lengths)
        # Autocast would give cuDNN fp16, whose small gradients vanish without loss scaling.
        with torch.autocast("cuda", enabled=False):
            return self._stock(x.float(), lengths)

    def _stock(self, x: Tensor, lengths: Tensor) -> Tensor:
        # On the CPU, the backward pass of a packed sequence grows with its length squared.
        if len(lengths) == 1 or lengths.max() > LONGEST_PACKED:
            return torch.cat([self.rnn(part)[0] for part in x.split(lengths.tolist())])
        forwards, _, sizes = _packing(lengths)
        order = forwards.to(x.device, non_blocking=True)
        back = forwards.argsort().to(x.device, non_blocking=True)
        packed, _ = self.rnn(PackedSequence(x[order], sizes))
        return packed.data[back]

    def _gru_on_cpu(self, x: Tensor, lengths: Tensor) -> Tensor:
        """The same GRU on `GRUSteps`, which is faster there."""
        forwards, backwards, sizes = _packing(lengths)
        given = linear(x, torch.cat(self._both("weight_ih")), torch.cat(self._both("bias_ih")))
        # Each node is two rows here, one for each direction.
        order = torch.cat([2 * forwards, 2 * backwards + 1])
        packed = given.view(len(order), -1).index_select(0, order).unflatten(0, (2, -1))
        weight = torch.stack(self._both("weight_hh"))
        bias = torch.stack(self._both("bias_hh"))
        with torch.autocast("cpu", enabled=False):
            states = GRUSteps.apply(packed.float(), weight, bias, sizes.tolist())
        return states.flatten(0, 1).index_select(0, order.argsort()).view(len(x), -1)

    def _both(self, name: str) -> list[Tensor]:
        """The first layer's parameter of this name, for each direction."""
        return [getattr(self.rnn, f"{name}_l0{direction}") for direction in ("", "_reverse")]


def _packing(lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The nodes in the order that each direction reads them, and how many at each step."""
    ends = lengths.cumsum(dim=0)
    lengths, longest_first = lengths.sort(descending=True, stable=True)
    running = torch.arange(int(lengths[0]))[:, None] < lengths
    step, dialogue = running.nonzero().T
    ends = ends[longest_first][dialogue]
    forwards = ends - lengths[dialogue] + step
    backwards = ends - 1 - step
    return forwards, backwards, running.sum(dim=1)
