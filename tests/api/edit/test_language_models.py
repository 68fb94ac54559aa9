import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import scglib
from scglib.api.edit import prompts
from tests import privacy
from tests.edits import assert_in_agreement, names_in
from tests.support import contents


@pytest.fixture
def endpoint(monkeypatch):
    """Serve on loopback. `answer` gives a name, or a status and a body, for a request's number."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    servers, is_over = [], threading.Event()

    def serve(answer):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.append(body | {"path": self.path, "key": self.headers["Authorization"]})
                if (reply := answer(body)) is None:
                    is_over.wait()
                    return
                if isinstance(reply, str):
                    reply = 200, json.dumps({"choices": [{"message": {"content": reply}}]})
                self.send_response(reply[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(reply[1].encode())

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}/v1", requests

    yield serve
    is_over.set()
    for server in servers:
        server.shutdown()
        server.server_close()


def by_id(out):
    """Return the function from a request to the id that it asks about."""
    ids = {prompt: target for target, prompt in scglib.edit(out).prompts().items()}
    return lambda body: ids[body["messages"][-1]["content"]]


def test_an_endpoint_names_all_but_what_the_user_has_named(scg, out, endpoint):
    scglib.edit(out).rename("1.2", "my own")
    asked = by_id(out)
    url, requests = endpoint(lambda body: f"called {asked(body)}")
    assert scg("edit", out, "names", "--endpoint", url, "--model", "small").code == 0
    names = names_in(out)
    assert names == {own: f"called {own}" for own in names} | {"1.2": "my own"}
    assert len(requests) == 2 + 3 + 12 - 1
    sent = {(own["path"], own["model"], own["key"]) for own in requests}
    assert sent == {("/v1/chat/completions", "small", "Bearer made-up")}
    assert_in_agreement(out)
    assert not any(b"127.0.0.1" in content for content in contents(out).values() if content)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (None, "APITimeoutError"),
        ((500, '{"error": {"message": "out of memory"}}'), "out of memory"),
        ((429, "{}"), "RateLimitError"),
        ((200, "<html>a login page</html>"), "the request failed"),
        ((200, '{"choices": []}'), "the request failed"),
        ((200, '{"choices": [{"message": {"content": null}}]}'), "no text"),
        (
            "Sure! Here are some headings that would fit these documents, in my view:",
            "no short name",
        ),
        ("I'm sorry, I can't.", "no short name"),
        ("write to jo@example.org", "no short name"),
        ("called 0", "the same name as storyline 0"),
    ],
)
def test_a_bad_or_missing_reply_leaves_the_old_name_and_is_reported(
    unedited, tmp_path, endpoint, caplog, reply, reason
):
    scglib.GridModel.load(unedited).save(model := tmp_path / "alone")
    before, asked = names_in(model), by_id(model)
    url, _ = endpoint(lambda body: reply if asked(body) == "1" else f"called {asked(body)}")
    timeout = 1.5 if reply is None else None
    done = scglib.edit(model).names(endpoint=url, model="small", timeout=timeout, name_steps=False)
    assert list(done.failed) == ["1"]
    assert reason in done.failed["1"]
    assert names_in(model) == before | {"0": "called 0", "2": "called 2"}
    assert "1 name stayed as before" in caplog.text


@pytest.mark.parametrize("fault", ["refused", "unauthorised"])
def test_an_endpoint_that_never_answers_changes_nothing(scg, out, endpoint, fault):
    url, _ = endpoint(lambda _: (401, '{"error": {"message": "wrong key"}}'))
    with socket.socket() as deaf:  # it is bound, and does not listen
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1" if fault == "refused" else url
        before, ran = contents(out), scg("edit", out, "names", "--endpoint", url, "--model", "m")
    assert (ran.code, contents(out)) == (1, before)
    assert "gave no name, so nothing was changed" in ran.err
    assert ("Connection error" if fault == "refused" else "wrong key") in ran.err


def test_a_model_that_takes_no_temperature_is_asked_without(out, endpoint):
    asked = by_id(out)
    url, _ = endpoint(
        lambda body: (400, "{}") if "temperature" in body else f"called {asked(body)}"
    )
    assert scglib.edit(out).names(endpoint=url, model="m", name_steps=False).failed == {}


def test_a_function_that_stops_answering_keeps_the_names_so_far(out):
    replies = ['Name: "First one."', "<think>Hmm.\nWell.</think>\n**Second**\nbecause"]
    calls = []

    def reply(prompt):
        calls.append(prompt)
        return replies[len(calls) - 1]

    done = scglib.edit(out).names(reply)
    assert [part[:2] for part in done.parts] == [("0", "First one"), ("0.0", "Second")]
    assert (len(calls), len(done.failed)) == (10, 15)


def test_a_users_name_wins_whichever_came_first_and_undo_goes_back_one(out):
    editor, numbers = scglib.edit(out), iter(range(99))
    editor.names(lambda _: f"guess {next(numbers)}", name_steps=False)
    editor.rename(0, "mine")
    editor.names(lambda _: f"guess {next(numbers)}", name_steps=False)
    assert [names_in(out)[own] for own in "012"] == ["mine", "guess 5", "guess 6"]
    editor.undo()
    editor.undo()
    assert [names_in(out)[own] for own in "012"] == ["guess 0", "guess 1", "guess 2"]


def test_prompts_have_only_the_words_that_several_documents_share(tmp_path):
    said = f"I want a refund for a broken lamp. {privacy.SAID}"
    planted = [
        {
            "id": "his",
            "text": [said, "Which date is on the receipt?"],
            "speaker": ["Zebulon", "agent"],
        }
    ]
    source = privacy.write_chats(tmp_path / "in.jsonl", 45, planted)
    scglib.run(source, tmp_path / "out", **privacy.SPOKEN, **privacy.QUICK)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prompts, "SENTENCES", 1_000)  # so that his is among them
        sent = "\n".join(scglib.edit(tmp_path / "out").prompts().values())
    assert "I want a refund for a broken lamp. I " in sent
    assert [detail for detail in [*privacy.DETAILS, "chat-3"] if detail in sent.lower()] == []
    assert "The label shows N." in sent
