import nltk
import parsers
import pytest
from nltk.parse import DependencyEvaluator, DependencyGraph

import outspace
from outspace.integrations import nltk as drop_in

WORDS = ["Le", "bakatus", "fui", "ad hoc", "gometir", "."]


def test_the_graph_is_the_one_that_nltk_reads_from_the_parsers_answer(tmp_path):
    parsers.parser().save(tmp_path / "parser")
    parser = drop_in.load(tmp_path / "parser")
    lines = [
        f"{at}\t{word}\t_\t_\t_\t_\t{0 if head is None else head + 1}\t{relation}\t_\t_"
        for at, (word, head, relation) in enumerate(parsers.parser().parse(WORDS), 1)
    ]
    expected = DependencyGraph("\n".join(lines), cell_separator="\t", top_relation_label="root")
    graph = next(parser.parse(WORDS))
    assert isinstance(parser, nltk.ParserI) and graph.nodes == expected.nodes
    assert graph.tree() == expected.tree() and list(graph.triples()) == list(expected.triples())
    assert DependencyEvaluator([graph], [expected]).eval() == (1, 1)
    assert [len(list(each)) for each in parser.parse_sents([WORDS, [], ["a\tb"]])] == [1, 0, 1]
    assert parser.parse_one(nltk.DefaultTagger("X").tag(WORDS)).nodes == expected.nodes


def test_a_pipeline_adds_tags_features_and_lemmas():
    text = "Le bakatus fui le gometir."
    (graph,) = drop_in.Parser(parsers.pipeline()).raw_parse(text)
    rows = [line.split("\t")[1:6] for line in graph.to_conll(10).splitlines()]
    tokens = parsers.pipeline().annotate(text).tokens
    assert rows == [[x.text, x.lemma, x.upos, x.xpos, x.feats or "_"] for x in tokens]


def test_mistakes_are_named():
    with pytest.raises(outspace.ModelError, match="gives no trees"):
        drop_in.Parser(outspace.Tagger().train([[("a", "DT")]]))
    with pytest.raises(TypeError):
        drop_in.Parser(parsers.parser()).parse("Le bakatus fui.")
