import pytest

from scglib import InputError
from scglib.settings.prepare import Selection
from scglib.settings.run import RUN_STAGES
from scglib.settings.sketches import PmiSettings
from scglib.settings.toml import read_config
from scglib.settings.train import TrainSettings


def test_an_argument_beats_the_preset_which_beats_what_was_stored():
    stored = TrainSettings.resolve({"grid": "4x4x3", "iterations": 7, "prior": 2}).to_dict()
    settings = TrainSettings.resolve({"preset": "paper", "prior": 0.5, "seed": None}, stored)
    assert (settings.grid, settings.iterations, settings.prior) == ((4, 4, 3), 200, 0.5)
    assert TrainSettings.resolve({}, settings.to_dict()) == settings
    assert TrainSettings.resolve({"preset": "paper"}, settings.to_dict()).prior == 0.01
    assert TrainSettings.resolve({"window": "auto"}, {"window": [2, 2]}).window is None
    back = TrainSettings.resolve({"preset": "default"}, settings.to_dict())
    assert back == TrainSettings(grid=(4, 4, 3))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"grid": "8x8"}, "--grid must be 3 whole numbers"),
        ({"grid": (8, 0, 5)}, "each 1 or more"),
        ({"grid": "100000x100000x100"}, "--grid .* has more than"),
        ({"grid": 8}, "--grid must be"),
        ({"iterations": 2.5}, "--iterations must be a whole number"),
        ({"iterations": True}, "--iterations must be a whole number"),
        ({"prior": "nan"}, "--prior must be a number"),
        ({"preset": "papr"}, "default or paper"),
        ({"grid": "4x2x3", "window": "3x3"}, "window 3x3 is larger than the grid's 4x2"),
        ({"iteratons": 5}, "Did you mean iterations"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_should_be(given, message):
    with pytest.raises(InputError, match=message):
        TrainSettings.resolve(given)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stages_table_beats_the_top_of_the_file(tmp_path, encoding):
    path = tmp_path / "scg.toml"
    path.write_text(
        'seed = 1\nmin-df = 3\nk = "all"\n[train]\nseed = 2\npreset = "paper"\n', encoding
    )
    assert read_config(path, *RUN_STAGES) == {"seed": 2, "k": "all", "preset": "paper"}
    assert read_config(path, PmiSettings) == {"min_df": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gird = 1", 'unknown key "gird". Did you mean grid'),
        ("[sketch]\ngrid = '2x2x2'", r'\[sketch\] has an unknown key "grid"'),
        ("[training]\nseed = 1", r"has a table \[training\]"),
        ("seed = -1", "scg.toml: --seed must be"),
        (r'stop_words = "C:\Users\me\s.txt"', "backslashes"),
        (r'stop_words = "data\new\terms.txt"', "backslashes"),
        pytest.param(f"grid = {'[' * 5000}{']' * 5000}", "too deeply", id="deep"),
        pytest.param(f"seed = {'9' * 5000}", "too long|at most", id="long"),
        pytest.param(f"temper = 0x{'f' * 5000}", "too large", id="large"),
        pytest.param("# " * 600_000, "too many", id="huge"),
        ("grid = 8x8x5", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_anywhere_in_the_file_is_an_error(tmp_path, text, message):
    (tmp_path / "scg.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "scg.toml", PmiSettings)


def test_a_selection_in_words_tells_a_phrase_from_two_terms():
    assert Selection().in_words == ""
    assert Selection(containing=("new york",)).in_words == 'containing "new york"'
    both = Selection("n > 1", ("new", "york"), 2000)
    assert both.in_words == 'where n > 1, containing "new" and "york", a sample of 2,000'
