"""Figures for print."""

from xml.etree import ElementTree

import pytest

from scglib import GridModel, InputError, SequentialGrid, SketchIndex
from tests.grid.oracles import story_lists


def texts_of(path):
    return [text for text in ElementTree.parse(path).getroot().itertext() if text.strip()]


def test_a_flow_has_its_steps_and_counts_in_each_format(scg, chat_run, tmp_path):
    line = GridModel.load(chat_run / "model").storylines(chat_run / "corpus")[1]
    flags = ["map", chat_run / "model", "--corpus", chat_run / "corpus", "--figure", "flow"]
    for suffix, start in (("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")):
        out = tmp_path / f"a.{suffix}"
        assert scg(*flags, "--storyline", 1, "--detail", 5, "--out", out).code == 0
        assert out.read_bytes().startswith(start)
    texts = texts_of(tmp_path / "a.svg")
    assert {line.name, *(f"{step.speaker}: {step.name}" for step in line.steps)} <= set(texts)
    assert f"“{line.steps[0].example}”" in texts
    assert scg(*flags, "--no-examples", "--out", tmp_path / "b.svg").code == 0
    assert not [text for text in texts_of(tmp_path / "b.svg") if "“" in text]
    assert "There are 0 to 2" in scg(*flags, "--storyline", 3, "--out", tmp_path / "c.svg").err


def test_scripts_and_a_comparison_are_drawn_with_their_counts(finished, tmp_path):
    model, script = GridModel.load(finished / "model"), SketchIndex.open(finished / "events")
    drawn = model.map(sketches=finished / "events", figure="scripts").save(tmp_path / "a.svg")
    link = script.scripts()[0].links[0]
    assert f"{round(link.holds * link.documents)} of {link.documents}" in texts_of(drawn)
    drawn = model.map(finished / "corpus", color_by="kind", figure="comparison")
    assert "kind" in " ".join(texts_of(drawn.save(tmp_path / "b.svg")))
    for figure, wanted in (("scripts", "`sketches`"), ("comparison", "`color_by`")):
        with pytest.raises(InputError, match=wanted):
            model.map(figure=figure).save(tmp_path / "c.svg")


def test_hostile_words_and_values_are_plain_text_in_a_figure(hostile, tmp_path):
    corpus, model, _, texts = hostile
    figure = ElementTree.parse(model.map(corpus, color_by="=kind").save(tmp_path / "a.svg"))
    assert {text[:24] for text in texts} <= {text[2:26] for text in figure.getroot().itertext()}
    words = SequentialGrid((1, 1, 3), min_count=1).fit([[["$x$"], ["<b>&"], ["a\x01'"]]] * 9)
    figure = ElementTree.parse(words.map().save(tmp_path / "b.svg"))
    assert {"$x$", "<b>&", "a '"} <= set(figure.getroot().itertext())


@pytest.mark.parametrize("grid", [(4, 4, 5), (6, 1, 3)])
def test_in_a_figure_no_word_leaves_its_cell(tmp_path, grid):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from scglib.report import layers

    model = SequentialGrid(grid, iterations=5).fit(story_lists(400))
    figure = model.map()._drawing()()
    figure.set_dpi(600)
    renderer = FigureCanvasAgg(figure).get_renderer()
    assert sum(len(axes.texts) for axes in figure.axes) >= 16 * len(figure.axes)
    for axes in figure.axes:
        for text in axes.texts:
            corners = axes.transData.inverted().transform(text.get_window_extent(renderer))
            first, last = (corners // (layers.WIDTH, layers.HEIGHT)).tolist()
            assert first == last, text
    assert model.map().save(tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert model.map().save(tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_figure_can_show_some_layers_and_its_legend_covers_none(hostile, tmp_path):
    from scglib.report import images

    corpus, model, *_ = hostile
    drawing = model.map(corpus, color_by="=kind", layers=[2])._drawing()

    def draw():
        figure = drawing()
        figure.draw_without_rendering()
        (axes,), (legend,) = figure.axes, figure.legends
        assert axes.get_title("left").startswith("Layer 2")
        assert legend.get_window_extent().y1 < axes.get_window_extent().y0
        return figure

    images.image_bytes(draw, ".png")
    with pytest.raises(InputError, match="from 0 to 2"):
        model.map(layers=[3]).save(tmp_path / "a.png")
