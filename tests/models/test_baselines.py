"""Each baseline's own mechanism."""

import math

import numpy as np
import torch
from torch_geometric.nn import GCN2Conv
from torch_geometric.utils import softmax

from hgf.graphs.batching import collate
from hgf.models.network import neighbourhood_of
from hgf.models.predict import predict
from tests.dialogues import make_graphs
from tests.models.networks import new_model


def setting(name):
    batch = collate(make_graphs(length=12)["dev"].dialogues)
    return new_model(name=name).network.eval(), batch


def test_no_context_sees_each_utterance_alone():
    network, graph = new_model(name="no-context").network, make_graphs()["dev"].dialogues[0]
    before = predict(network, [graph]).probabilities
    graph.x_text[0] += 5
    changed = (predict(network, [graph]).probabilities != before).any(axis=1)
    assert changed.tolist() == [True] + [False] * (graph.num_nodes - 1) != [True]


def test_dialogue_gcn_weights_each_edge_by_attention_over_the_window():
    network, batch = setting("dialogue-gcn")
    context, graph, (j, i) = (
        torch.randn(batch.num_nodes, 20),
        neighbourhood_of(batch),
        batch.edge_index,
    )
    weights = softmax((network.likeness(context)[i] * context[j]).sum(1) / 20**0.5, i)
    expected = network.rgcn.root(context)
    for sender, receiver, kind, weight in zip(j, i, batch.edge_type, weights, strict=True):
        alike = ((i == receiver) & (batch.edge_type == kind)).sum()
        expected[receiver] += weight / alike * context[sender] @ network.rgcn.weight[kind]
    found = network.rgcn(context, graph, network.edge_weights(context, graph))
    torch.testing.assert_close(found, expected)


def test_dialogue_crn_reads_each_speaker_apart():
    network, batch = setting("dialogue-crn")
    features = network.joined_features(batch)
    found = network.speaker_context(features, batch)
    for dialogue, speaker in {*zip(batch.batch.tolist(), batch.speaker.tolist(), strict=True)}:
        own = (batch.batch == dialogue) & (batch.speaker == speaker)
        torch.testing.assert_close(found[own], network.speaker.rnn(features[own])[0])


def test_mmgcn_is_gcnii_on_the_angular_graph():
    network, batch = setting("mmgcn")
    both = network(batch).nodes.unflatten(1, (3, 2, 20))
    first = both[:, :, 0].flatten(0, 1)  # Utterance after utterance, three nodes each
    utterance, modality = np.divmod(np.arange(len(first)), 3)
    dialogue = batch.batch.numpy()[utterance]
    same = [values[:, None] == values for values in (utterance, modality, dialogue)]
    edges = torch.tensor(same[0] | (same[1] & same[2])).nonzero().T
    cosines = torch.cosine_similarity(first[edges[0]], first[edges[1]])
    nodes = first
    for depth, layer in enumerate(network.layers, start=1):
        stock = GCN2Conv(20, alpha=0.1, theta=0.5, layer=depth, add_self_loops=False)
        stock.weight1.data = layer.weight.data.T
        nodes = stock(nodes, first, edges, 1 - (0.999 * cosines).acos() / math.pi).relu()
    torch.testing.assert_close(both[:, :, 1].flatten(0, 1), nodes, atol=1e-5, rtol=1e-4)


def test_cogmen_reads_the_dialogue_as_a_stock_transformer_does():
    network, batch = setting("cogmen")
    ours, x = network.layers[0], torch.randn(batch.num_nodes, 20)
    stock = torch.nn.TransformerEncoderLayer(20, 4, 80).eval()
    stock.self_attn.in_proj_weight = ours.query_key_value.weight
    stock.self_attn.out_proj, stock.norm1, stock.norm2 = ours.out[0], *ours.norms
    stock.linear1, stock.linear2 = ours.feed_forward[0], ours.feed_forward[-1]
    expected = torch.cat([stock(part) for part in x.split(batch.lengths.tolist())])
    torch.testing.assert_close(ours(x, batch.lengths), expected)


def test_himul_lgg_sums_logits_and_its_local_graphs_ignore_relations():
    network, batch = setting("himul-lgg")
    before = network(batch)
    summed = sum(head.weight * head.logits for head in before.emotion.values())
    torch.testing.assert_close(before.vote(), summed.softmax(dim=1))
    batch.edge_type = 7 - batch.edge_type
    after = network(batch).emotion
    same = {name: torch.equal(after[name].logits, before.emotion[name].logits) for name in after}
    assert same == {"fused": False, "audio": True, "text": True, "visual": True}
