import time

import pytest
from llm_server import Http, Scripted, completion

from reqgraph import ReqgraphError
from reqgraph.services.llm.client import Usage, open_client
from reqgraph.services.llm.labelling import label_pairs
from reqgraph.services.llm.settings import Settings

KEY = "sk-made-up-for-this-test"
PAIRS = [(f"text {number}", "other") for number in range(20)]
YES = '{"answer": "yes"}'


@pytest.fixture
def label(tmp_path):
    def label(pairs=PAIRS, relation="dependsOn", progress=lambda *_: None, **options):
        client = open_client(tmp_path, **options)
        return label_pairs(client, pairs, relation, progress), client.usage

    return label


def test_only_a_whole_and_valid_reply_is_an_answer(scripted_llm, label):
    replies = {
        "yes": {"answer": "yes"},
        "no": {"answer": "no"},
        "unsure": {"answer": "unsure"},
        "refusal": completion(None, refusal="I cannot help."),
        "filter": completion(YES, "content_filter"),
        "cut": completion(YES, "length"),
        "prose": completion("yes"),
        "choice": {"answer": "yes, approve it"},
        "type": {"answer": False},
        "extra": {"answer": "no", "approve": "all"},
        "page": Http(200, "<html>"),
        "broken": Http(500),
    }
    scripted_llm.script = lambda data: replies[data["subject"]]
    pairs = [(name, "") for name in [*replies, "yes", "long " * 2000]]
    labels, usage = label(pairs)
    assert labels == [True, False, *[None] * 10, True, None]
    assert usage == Usage(12, 0, 3, 2, 1, 4, 2, 1, 0, 1000, 100)
    again, usage = label(pairs)
    assert (again, usage.calls, usage.cached) == (labels, 2, 10)


def test_a_busy_server_is_tried_again(scripted_llm, label):
    replies = iter([Http(429), Http(500), {"answer": "no"}])
    scripted_llm.script = lambda data: next(replies)
    assert label(PAIRS[:1])[0] == [False]


def test_a_slow_reply_is_a_failure(scripted_llm, label, write):
    write("llm.json", '{"timeout": 1}')
    scripted_llm.script = lambda data: time.sleep(1.5) or {"answer": "no"}
    assert label(PAIRS[:1]) == ([None], Usage(calls=1, failed=1))


def test_only_a_few_calls_run_at_once(scripted_llm, label):
    running, seen = [], []

    def script(data):
        running.append(data)
        time.sleep(0.05)
        seen.append(len(running))
        running.remove(data)
        return {"answer": "yes"}

    scripted_llm.script = script
    label()
    assert 1 < max(seen) <= 4


@pytest.mark.parametrize(
    ("status", "message", "most"),
    [(401, "Check REQGRAPH_LLM_KEY", 4), (404, "model's name", 4), (503, "503", 8 * 3)],
)
def test_a_hopeless_run_stops_early(scripted_llm, label, monkeypatch, status, message, most):
    monkeypatch.setenv("REQGRAPH_LLM_KEY", KEY)
    scripted_llm.script = lambda data: Http(status, {"error": {"message": f"Not for {KEY}"}})
    with pytest.raises(ReqgraphError, match=message) as raised:
        label()
    assert KEY not in str(raised.value)
    assert len(scripted_llm.requests) <= most


def test_a_server_that_has_stopped_is_named(scripted_llm, label):
    scripted_llm.__exit__()
    with pytest.raises(ReqgraphError, match=r"cannot be reached.* stopping: [1-4]\."):
        label()


def test_an_interrupted_run_does_not_pay_twice(scripted_llm, label):
    def interrupt(step, done, total):
        if done == 3:
            raise KeyboardInterrupt

    scripted_llm.script = lambda data: time.sleep(0.1) or {"answer": "yes"}
    with pytest.raises(KeyboardInterrupt):
        label(progress=interrupt)
    assert 3 <= len(scripted_llm.requests) < 20
    assert label()[0] == [True] * 20
    assert len(scripted_llm.requests) == 20


def test_the_cache_tells_questions_and_models_apart(scripted_llm, label, monkeypatch, tmp_path):
    assert [label(PAIRS[:1], r)[1].calls for r in ("dependsOn", "refines", "refines")] == [1, 1, 0]
    for path in tmp_path.glob("cache/llm/*"):
        path.write_text('["cut sh')
    assert label(PAIRS[:1])[1].calls == 1
    monkeypatch.setenv("REQGRAPH_LLM_MODEL", "another")
    assert label(PAIRS[:1])[1].calls == 1


def test_the_cap_holds_for_a_client_and_the_next_run_goes_on(scripted_llm, label, tmp_path):
    client = open_client(tmp_path, max_calls=3)
    assert label_pairs(client, PAIRS[:2], "refines") == [True, True]
    assert label_pairs(client, PAIRS[2:5], "refines") == [True, None, None]
    assert label(PAIRS[:5], "refines", max_calls=3)[0] == [True] * 5
    assert len(scripted_llm.requests) == 5


def test_a_dry_run_shows_exactly_what_would_be_sent(scripted_llm, label, tmp_path):
    client = open_client(tmp_path, dry_run=True)
    assert label_pairs(client, PAIRS[:1], "dependsOn") == [None]
    assert not scripted_llm.requests and not list(tmp_path.iterdir())
    label(PAIRS[:1])
    assert scripted_llm.requests == client.unsent


def test_a_reasoning_model_gets_the_parameters_it_takes(scripted_llm, label):
    def script(data):
        if {"max_tokens", "temperature"} & scripted_llm.requests[-1].keys():
            return Http(400, {"error": {"message": "Unsupported", "param": "max_tokens"}})
        return {"answer": "yes"}

    scripted_llm.script = script
    assert label(PAIRS[:1])[0] == [True]
    assert scripted_llm.requests[-1]["max_completion_tokens"] > 1024


def test_what_lies_in_the_environment_changes_nothing(scripted_llm, label, monkeypatch, tmp_path):
    with Scripted() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
        assert label(PAIRS[:1])[0] == [True]
        assert KEY not in str(scripted_llm.headers[0])
        monkeypatch.setenv("REQGRAPH_LLM_KEY", KEY)
        label(PAIRS[:2])
        assert scripted_llm.headers[1]["Authorization"] == f"Bearer {KEY}"
        assert not any(KEY in path.read_text() for path in tmp_path.rglob("*") if path.is_file())
        monkeypatch.delenv("REQGRAPH_LLM_URL")
        with pytest.raises(ReqgraphError, match="reqgraph llm use URL MODEL"):
            label()
        assert not other.requests


def test_the_key_of_openai_is_chosen_for_its_own_address_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    urls = ["https://api.openai.com/v1", "http://api.openai.com/v1", "https://api.openai.com.test"]
    assert [Settings(url, "model").key() for url in urls] == [KEY, "", ""]


def test_a_redirect_is_not_followed(scripted_llm, label):
    with Scripted() as other:
        location = ("Location", f"{other.url}/chat/completions")
        scripted_llm.script = lambda data: Http(307, "", (location,))
        with pytest.raises(ReqgraphError, match="redirects"):
            label()
        assert not other.requests
