"""All that release 6c4944b offered a program is still there. More may be added."""

import inspect
import json
import re
from operator import attrgetter

import pytest

import scglib
from scglib.settings.run import STAGES
from tests.release import surface
from tests.released import FORMAT_1

RELEASED = json.loads((FORMAT_1.parent / "surface-6c4944b.json").read_bytes())

CALLS = RELEASED["python"] | RELEASED["methods of results"]
pytestmark = pytest.mark.filterwarnings("ignore:.*Some lemmas may differ")


def lost(released, now):
    gone = {name: sorted(set(released[name]) - set(now[name])) for name in now}
    return {name: facts for name, facts in gone.items() if facts}


def test_every_command_takes_its_arguments_and_flags():
    assert set(RELEASED["arguments"]) - set(surface.arguments()) == set()


def test_a_settings_file_takes_its_tables_and_keys():
    known = {f"{stage.stage}.{key}" for stage in STAGES for key in stage.names()}
    assert set(RELEASED["toml"]) - known == set()


@pytest.mark.parametrize(("name", "call"), CALLS.items(), ids=CALLS)
def test_every_python_name_takes_its_arguments(name, call):
    assert name.partition(".")[0] in scglib.__all__
    found = attrgetter(name)(scglib)
    if call is None:  # a class, or a property
        return
    parameters = [p for p in inspect.signature(found).parameters.values() if p.name != "self"]
    signature, positional = inspect.Signature(parameters), call["positional"]
    signature.bind(*positional[: call["required"]])
    signature.bind(**dict.fromkeys(positional + call["keywords"]))
    assert signature.bind(*positional).arguments == {name: name for name in positional}


@pytest.mark.parametrize(("name", "fields"), RELEASED["attributes of results"].items())
def test_every_summary_has_its_attributes(name, fields):
    assert list(getattr(scglib, name).__dataclass_fields__)[: len(fields)] == fields


def test_results_have_their_fields(tmp_path):
    now = surface.returned_fields(tmp_path)
    assert now.keys() == RELEASED["fields"].keys()
    released = {
        name: [re.sub(r"\d+:", "", path) for path in paths]
        for name, paths in RELEASED["fields"].items()
    }
    assert lost(released, now) == {}


def test_the_commands_that_read_print_their_keys(tmp_path):
    assert lost(RELEASED["json"], surface.printed_keys(surface.READING, tmp_path)) == {}


def test_the_commands_that_write_print_their_keys(tmp_path):
    assert lost(RELEASED["json"], surface.printed_keys(surface.WRITING, tmp_path)) == {}


def test_no_command_is_left_out_of_those_two():
    assert {*surface.READING, *surface.WRITING} >= RELEASED["json"].keys()
