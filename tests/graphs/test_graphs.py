from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data

from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.graphs.batching import collate, group
from hgf.graphs.build import build_graph, build_graphs
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.graphs.masking import describe_masking
from hgf.graphs.relations import build_edges, number_speakers
from tests.dialogues import make_corpus, make_graphs


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=12), st.none() | st.integers(0, 14))
def test_edges_follow_the_definition(names, window):
    expected = {
        (j, i, 4 * (names[i] != names[0]) + 2 * (names[j] != names[i]) + (j >= i))
        for i in range(len(names))
        for j in range(len(names))
        if window is None or abs(i - j) <= window
    }
    edge_index, edge_type = build_edges(number_speakers(names), window)
    assert sorted(zip(*edge_index.tolist(), edge_type.tolist(), strict=True)) == sorted(expected)


def test_speakers_are_numbered_by_first_appearance_in_any_case():
    assert number_speakers(["Zoe", "Al", "ZOE", "Bo"]).tolist() == [0, 1, 0, 2]


def test_graphs_come_back_whole_from_disk(tmp_path):
    written = make_graphs()["train"]
    written.write(tmp_path / "graphs")
    read = GraphSet.read(tmp_path / "graphs")
    assert replace(read, dialogues=[]) == replace(written, dialogues=[])
    assert all(graph.validate() for graph in read.graphs)
    for before, after in zip(written.dialogues, read.dialogues, strict=True):
        torch.testing.assert_close(after.to_dict(), before.to_dict(), atol=0, rtol=0)


def test_missing_features_and_labels_keep_their_node():
    utterances, features = make_corpus()
    first = utterances[0] = replace(utterances[0], label=None, gender=None, flags=("overlong",))
    del features["audio"].by_key[first.key]
    features["audio"].flags[first.key] = ["audio_silent"]
    graph = build_graphs(utterances, features, 2)["train"].dialogues[0]
    assert (graph.y[0], graph.gender[0]) == (UNKNOWN, UNKNOWN)
    assert (graph.has_audio[0], graph.has_text[0], graph.x_audio[0].any()) == (False, True, False)
    account = describe_masking(utterances, features)
    assert account["masked"]["audio"] == {"train": 1, "dev": 0, "test": 0}
    assert account["flags"] == {first.key: ["audio_silent", "overlong"]}


def test_a_modality_with_no_training_feature_is_refused():
    utterances, features = make_corpus()
    features["visual"].by_key.clear()
    features["visual"].flags["train/0/0"] = ["no_face"]
    with pytest.raises(UserError, match=r"visual feature \(no_face\)"):
        build_graphs(utterances, features, 2)


def test_a_huge_fully_connected_dialogue_is_refused():
    with pytest.raises(UserError, match="limit of 4,000,000 edges"):
        build_graph([Utterance("train", "d", "u")] * 2001, {}, [], window=None)


def test_a_batch_is_the_stock_one():
    graphs = make_graphs()["train"].dialogues
    ours, stock = (
        collate(graphs).to_dict(),
        Batch.from_data_list([Data(**g.to_dict()) for g in graphs]).to_dict(),
    )
    assert (ours.pop("reach"), ours.pop("lengths").tolist()) == (
        stock.pop("reach").max(),
        stock.pop("ptr").diff().tolist(),
    )
    del stock["_num_nodes"]
    torch.testing.assert_close(ours, stock, atol=0, rtol=0)


def test_a_long_dialogue_is_batched_alone():
    turn = Utterance("train", "d", "u")
    graphs = [build_graph([turn] * length, {}, [], 2) for length in (1, 2, 3, 300, 4, 5)]
    assert [collate(run).lengths.tolist() for run in group(graphs, 2)] == [
        [1, 2],
        [3],
        [300],
        [4, 5],
    ]
