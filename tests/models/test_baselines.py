"""Each baseline's own mechanism."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCN2Conv
from torch_geometric.utils import softmax

from hgf.errors import UserError
from hgf.graphs.batching import collate
from hgf.graphs.graph import Batch
from hgf.models.baselines.cold_fusion import cold_loss
from hgf.models.baselines.dag_erc import previous_turns
from hgf.models.baselines.gccl import contrastive_loss, prototype_loss
from hgf.models.baselines.streams import CROSSING, OTHER_SPEAKER, stream_edges
from hgf.models.loss import emotion_loss
from hgf.models.network import neighbourhood_of
from hgf.models.predict import predict
from hgf.nn.graph_attention import GAT, GATv2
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


def stock_layer(ours):
    stock = torch.nn.TransformerEncoderLayer(20, 4, 80).eval()
    stock.self_attn.in_proj_weight = ours.query_key_value.weight
    stock.self_attn.out_proj, stock.norm1, stock.norm2 = ours.out[0], *ours.norms
    stock.linear1, stock.linear2 = ours.feed_forward[0], ours.feed_forward[-1]
    return stock


def test_cogmen_reads_the_dialogue_as_a_stock_transformer_does():
    network, batch = setting("cogmen")
    ours, x = network.layers[0], torch.randn(batch.num_nodes, 20)
    stock = stock_layer(ours)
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


def outputs_of(module, network, batch):
    found = []
    hook = module.register_forward_hook(lambda _, __, output: found.append(output))
    network(batch)
    hook.remove()
    return found


def depends_on_text(module, network, batch):
    before = outputs_of(module, network, batch)[0]
    batch.x_text = batch.x_text + 1
    after = outputs_of(module, network, batch)[0]
    return not all(map(torch.equal, before, after))


def test_graph_attention_follows_the_given_edges_and_their_types():
    x = torch.randn(3, 20)
    edges = torch.tensor([[0, 1], [2, 2]])
    for layer in (GAT(20, 4), GATv2(20, 4)):
        assert layer(x, edges).any(dim=1).tolist() == [False, False, True]
    typed = GATv2(20, 4, types=3)
    assert not torch.equal(
        typed(x, edges, torch.tensor([0, 1])), typed(x, edges, torch.tensor([0, 2]))
    )


def test_two_streams_cross_only_within_an_utterance():
    _, batch = setting("no-context")
    (j, i), types = stream_edges(batch, 2)
    count = batch.num_nodes
    crossing = (j < count) != (i < count)
    assert torch.equal(crossing, types == CROSSING)
    assert sorted(i[crossing].tolist()) == list(range(2 * count))
    assert torch.equal(j[crossing] % count, i[crossing] % count)
    other = batch.speaker[j % count] != batch.speaker[i % count]
    assert torch.equal(other, types == OTHER_SPEAKER)


def test_graphcfc_meets_text_in_its_second_stage_and_shares_one_block():
    network, batch = setting("graphcfc")
    assert [depends_on_text(stage, network, batch) for stage in network.stages] == [0, 1, 1]
    assert len(outputs_of(network.shared, network, batch)) == 3
    output = network(batch)
    assert set(output.emotion) == {"fused", "audio", "text", "visual", "shared"}
    torch.testing.assert_close(output.vote(), output.emotion["fused"].logits.softmax(dim=1))


def test_graphmft_has_a_graph_for_each_pair():
    network, batch = setting("graphmft")
    hears = {name: depends_on_text(stack, network, batch) for name, stack in network.stacks.items()}
    assert hears == {"audio+text": True, "audio+visual": False, "text+visual": True}


def test_ga2mif_keeps_modalities_apart_until_its_second_stage():
    network, batch = setting("ga2mif")

    def audio():
        first = network.within_modalities(batch)
        return first["audio"], network.across[0](first, batch.lengths)["audio"]

    for other in ("x_text", "x_visual"):
        before = audio()
        batch[other] = batch[other] + 1
        assert list(map(torch.equal, before, audio())) == [True, False]


def test_gccl_contrasts_with_the_same_label_from_another_speaker_or_dialogue():
    groups = torch.tensor([[0, 0, 1], [0, 0, 1], [0, 1, 1], [1, 0, 1]])
    vectors, seen = torch.randn(1, 4, 5), torch.ones(1, 4, dtype=torch.bool)
    scores = (vectors[0] @ vectors[0].T).fill_diagonal_(-torch.inf).log_softmax(dim=1)
    expected = -(scores[0, 1] + scores[1, 0]) / 2
    torch.testing.assert_close(contrastive_loss(vectors, groups, seen), expected)


def test_gccl_has_no_prototype_loss_on_centres_that_are_far_apart():
    centres, classes = 20 * torch.eye(3)[None], torch.tensor([2, 0, 1, 1])
    seen = torch.ones(1, 4, dtype=torch.bool)
    assert prototype_loss(centres[:, classes], centres, classes, seen) == 0
    near = centres / 10
    expected = 3 / 2 + 100 - torch.pdist(near[0]).square().sum() / (3 * 2)
    torch.testing.assert_close(prototype_loss(near[:, classes] + 1, near, classes, seen), expected)


def test_gccl_consensus_is_a_stock_transformer_on_its_tokens_and_one_utterance():
    network, _ = setting("gccl")
    ours, x = network.consensus["text"].layers[0], torch.randn(16 + 3, 20)
    last_is_unseen = torch.zeros(17, 17, dtype=torch.bool)
    last_is_unseen[:16, 16] = True
    for row in (16, 17, 18):
        expected = stock_layer(ours)(x[[*range(16), row]], last_is_unseen)
        torch.testing.assert_close(ours.prompted(x)[[*range(16), row]], expected)


def test_cold_fusion_wants_errors_in_the_order_of_its_inverse_norms():
    errors, seen = torch.tensor([0.1, 1.0, 2.0, 9.0]), torch.tensor([True, True, True, False])
    norms = 1 / torch.tensor([3.1, 4.0, 5.0, 1.0])
    assert cold_loss(errors, norms, seen).abs() < 1e-6
    assert cold_loss(errors, norms[[2, 1, 0, 3]], seen) > 1


def test_cold_fusion_gives_a_masked_modality_no_weight():
    network, batch = setting("cold-fusion")
    batch.has_audio[0] = False
    weights = network(batch).extras["weights"]
    torch.testing.assert_close(weights.sum(dim=0), torch.ones(batch.num_nodes))
    assert (weights == 0).nonzero().tolist() == [[0, 0]]


def test_sdt_weighs_modalities_in_every_dimension_and_distils_only_disagreement():
    network, batch = setting("sdt")
    output = network(batch)
    torch.testing.assert_close(output.extras["weights"].sum(dim=0), torch.ones(batch.num_nodes, 20))
    assert network.loss(output, batch) > emotion_loss(output, batch)
    agreed = replace(output, emotion=dict.fromkeys(output.emotion, output.emotion["fused"]))
    torch.testing.assert_close(network.loss(agreed, batch), emotion_loss(agreed, batch))


def test_dag_erc_hears_all_since_the_speaker_last_spoke_and_nothing_later():
    batch = Batch(speaker=torch.tensor([0, 1, 2, 1, 0]), lengths=torch.tensor([5]))
    previous, layer = previous_turns(batch), new_model(name="dag-erc").network.layers[0]
    x, states = torch.randn(1, 5, 20), []
    for old, parents in zip(x[0], [[], [0], [0, 1], [1, 2], [0, 1, 2, 3]], strict=True):
        message, speaker = torch.zeros(20), batch.speaker[len(states)]
        weights = torch.tensor([layer.score(states[j]).item() for j in parents]).softmax(dim=0)
        for j, weight in zip(parents, weights, strict=True):
            matrix = layer.relations.weight.chunk(2, dim=1)[int(batch.speaker[j] != speaker)]
            message = message + weight * matrix @ states[j]
        states.append(layer.from_node(old, message) + layer.from_message(message, old))
    torch.testing.assert_close(layer(x, previous)[0], torch.stack(states))


def test_a_setting_of_another_model_is_refused():
    assert new_model(name="dag-erc", layers=3, gender="mid-late").design()["layers"] == 3
    with pytest.raises(UserError, match=r"model\.layers is not a setting of sdt"):
        new_model(name="sdt", layers=3)
