"""The Weisfeiler-Lehman convolution of Morris et al. (2019): equation 5."""

from torch import Tensor, nn

from hgf.nn.neighbourhood import Neighbourhood


class GraphConv(nn.Module):
    """`m_i = W1 h_i + W2 Σ_{j in N(i)} h_j + b`. Call it with the nodes and the `Neighbourhood`.

    Args:
        width: The width of the nodes, in and out.
        mean: Take a mean in place of the sum, so that many neighbours do not swamp a node.
    """

    def __init__(self, width: int, mean: bool = False) -> None:
        super().__init__()
        self.mean = mean
        self.root = nn.Linear(width, width, bias=False)
        self.neighbours = nn.Linear(width, width)

    def forward(self, x: Tensor, graph: Neighbourhood) -> Tensor:
        shares = graph.joined.to(x.dtype)
        if self.mean:
            shares = shares / shares.sum(dim=2, keepdim=True).clamp(min=1)
        total = graph.merge(shares @ graph.senders(x))
        return self.root(x) + self.neighbours(total)
