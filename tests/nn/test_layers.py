"""Each layer equals the stock operator or a plain loop, in values and in gradients."""

import pytest
import torch
import torch_geometric.nn as stock
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric.data import Batch, Data

from hgf.graphs.relations import RELATIONS, build_edges, reach_of
from hgf.nn import temporal_attention
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.cross_modal_attention import CrossModalAttention
from hgf.nn.graph_conv import GraphConv
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.rgcn_conv import RGCNConv
from hgf.nn.standardiser import Standardiser
from hgf.nn.temporal_attention import TemporalAttention, attend_within_dialogues

WIDTH = 20


class Case:
    def __init__(self, lengths, window):
        torch.manual_seed(0)
        graphs = []
        for length in lengths:
            edge_index, edge_type = build_edges(torch.randint(3, (length,)), window)
            graphs.append(Data(edge_index=edge_index, edge_type=edge_type, num_nodes=length))
        batch = Batch.from_data_list(graphs)
        self.edges, self.kinds = batch.edge_index, batch.edge_type
        self.lengths = torch.tensor(lengths)
        shape = sum(lengths), RELATIONS, reach_of(self.edges)
        self.graph = Neighbourhood.from_edges(self.edges, self.kinds, *shape)
        self.x = torch.randn(sum(lengths), WIDTH, requires_grad=True)

    def dialogues(self):
        return self.x.split(self.lengths.tolist())

    def assert_same(self, ours, expected, weights=()):
        torch.testing.assert_close(ours, expected, atol=2e-5, rtol=1e-4)
        direction = torch.randn_like(ours)
        gradients = [
            torch.autograd.grad(out, [self.x, *weights], direction, retain_graph=True)
            for out in (ours, expected)
        ]
        torch.testing.assert_close(*gradients, atol=2e-5, rtol=1e-4)


@pytest.fixture(
    params=[
        ([1], 3),
        ([5, 1, 41, 9], 0),
        ([5, 1, 41, 9], 3),
        ([70, 2], 18),
        ([270, 2], 18),
        ([3, 33], None),
    ],
    ids=str,
)
def case(request):
    return Case(*request.param)


def test_graph_transformer_is_a_stock_transformer_conv_for_each_relation(case):
    ours = GraphTransformer(WIDTH, heads=4)
    conv = stock.TransformerConv(WIDTH, WIDTH // 4, heads=4, root_weight=False)
    conv.lin_query, conv.lin_key, conv.lin_value = ours.query, ours.key, ours.value
    messages = sum(conv(case.x, case.edges[:, case.kinds == kind]) for kind in range(RELATIONS))
    case.assert_same(ours(case.x, case.graph), ours.root(case.x) + messages / RELATIONS)


def test_graph_transformer_has_finite_gradients_with_huge_scores(case):
    GraphTransformer(WIDTH, heads=4)(case.x * 300, case.graph).sum().backward()
    assert case.x.grad.isfinite().all()


def test_rgcn_is_the_stock_one(case):
    ours, conv = RGCNConv(WIDTH, 12, RELATIONS), stock.RGCNConv(WIDTH, 12, RELATIONS)
    conv.load_state_dict(
        {"weight": ours.weight, "root": ours.root.weight.T, "bias": ours.root.bias}
    )
    case.assert_same(ours(case.x, case.graph), conv(case.x, case.edges, case.kinds))


def test_graph_conv_is_the_stock_one(case):
    ours, conv = GraphConv(WIDTH), stock.GraphConv(WIDTH, WIDTH)
    conv.lin_rel, conv.lin_root = ours.neighbours, ours.root
    case.assert_same(ours(case.x, case.graph), conv(case.x, case.edges))


def test_cross_modal_attention_is_a_plain_loop(case):
    ours, answering = CrossModalAttention(WIDTH, heads=10), case.x.roll(1, dims=1).sin()
    rows = []
    for i, asking in enumerate(case.x):
        near = answering[case.edges[0, case.edges[1] == i]]
        keys, values = ours.key(near).view(-1, 10, 2), ours.value(near).view(-1, 10, 2)
        weights = ((keys * ours.query(asking).view(10, 2)).sum(2) / 2**0.5).softmax(0)
        rows.append(answering[i] + ours.out((weights[..., None] * values).sum(0).flatten()))
    case.assert_same(ours(case.x, answering, case.graph), torch.stack(rows))


def test_temporal_attention_is_a_plain_loop(case):
    ours = TemporalAttention(WIDTH, key_width=5)
    rows = [m + (ours.query(m) @ ours.key(m).T / 5**0.5).softmax(1) @ m for m in case.dialogues()]
    case.assert_same(ours(case.x, case.lengths), torch.cat(rows))


def test_attention_with_heads_is_the_stock_one_on_each_dialogue(case):
    rows = [m.unflatten(1, (4, -1)).transpose(0, 1) for m in case.dialogues()]
    heard = [torch.nn.functional.scaled_dot_product_attention(3 * m, m.sin(), m) for m in rows]
    ours = attend_within_dialogues(3 * case.x, case.x.sin(), case.x, case.lengths, heads=4)
    case.assert_same(ours, torch.cat(heard, dim=1).transpose(0, 1).flatten(1))


@pytest.mark.parametrize("kind", [torch.nn.GRU, torch.nn.LSTM])
def test_context_is_the_stock_rnn_on_each_dialogue_alone(case, kind, monkeypatch):
    monkeypatch.setattr("hgf.nn.cpu.gru_steps.STRETCH", 2)
    ours = ContextRNN(WIDTH, 12, kind)
    expected = torch.cat([ours.rnn(dialogue)[0] for dialogue in case.dialogues()])
    case.assert_same(ours(case.x, case.lengths), expected, [*ours.parameters()])


def test_standardiser_ignores_constant_columns_and_masked_rows():
    standardise = Standardiser(2)
    standardise.fit(torch.tensor([[1.0, 0.3], [5.0, 0.3]]))
    result = standardise(torch.tensor([[7.0, 900.0], [7.0, 1.0]]), torch.tensor([True, False]))
    assert result.tolist() == [[2, 0], [0, 0]]
    assert standardise(torch.tensor([[-1e7, 0]]), torch.tensor([True])).tolist() == [[-5, 0]]


def test_a_wide_input_does_not_saturate_the_gates():
    torch.manual_seed(0)
    states = ContextRNN(1582, 160)(torch.randn(200, 1582), torch.ones(200, dtype=torch.long))
    assert (states.abs() > 0.9).float().mean() < 0.005


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        for tensor in result if isinstance(result, tuple | list) else [result]:
            if isinstance(tensor, torch.Tensor):
                self.size = max(self.size, tensor.untyped_storage().nbytes())
        return result


def test_no_tensor_grows_with_length_squared():
    def largest(length):
        with LargestTensor() as watch:
            case = Case([length], window=10)
            x = GraphTransformer(WIDTH, 4)(case.x, case.graph)
            x = CrossModalAttention(WIDTH, 10)(x, x, case.graph)
            x = GraphConv(WIDTH)(RGCNConv(WIDTH, WIDTH, RELATIONS)(x, case.graph), case.graph)
            TemporalAttention(WIDTH, 5)(x, case.lengths).sum().backward()
        return watch.size

    assert largest(3200) <= 10.5 * largest(320)


def test_training_alone_takes_a_very_long_dialogue_in_equal_parts(monkeypatch):
    x = torch.randn(25, 4)

    def attend(*lengths):
        return temporal_attention.attend_within_dialogues(x, x, x, torch.tensor(lengths))

    in_parts, whole = attend(3, 8, 7, 7), attend(3, 22)
    monkeypatch.setattr(temporal_attention, "LONGEST_SPAN", 10)
    torch.testing.assert_close(attend(3, 22), in_parts)
    with torch.no_grad():
        torch.testing.assert_close(attend(3, 22), whole)
