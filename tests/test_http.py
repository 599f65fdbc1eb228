"""The real server, on loopback."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from conftest import Server

import hanmed
from hanmed import HanmedError
from hanmed.serving.app import create_app

TEXTS = ["右肺上叶癌，纵隔淋巴结转移。", "", "😀胃窦癌\ud800，肝转移。", "左肺见肿块，约3cm。左肺癌。" * 900]
TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("reviews"), "tumor", "tcm") as running:
        yield running


def extract(server, body, **headers):
    return server.client.post(
        "/extract", content=json.dumps(body), headers={"content-type": "application/json"} | headers
    )


def test_answers_as_the_command_does(server, command, tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    expected = [json.loads(line) for line in command("extract", "tumor", "a.jsonl").stdout.splitlines()]
    assert extract(server, {"model": "tumor", "texts": TEXTS}).json() == {"documents": expected}
    assert extract(server, {"model": "tcm", "texts": []}).json() == {"documents": []}


def test_clients_at_once_each_get_their_own_answer(server, tumor, tcm):
    requests = [
        ("tumor" if n % 3 else "tcm", [f"{n}号：直肠癌，肝转移，孕妇禁用。" * (1 + n % 7)] * (1 + n % 5 * 40))
        for n in range(48)
    ]
    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(lambda r: extract(server, {"model": r[0], "texts": r[1]}).json(), requests))
    for (name, texts), answer in zip(requests, answers, strict=True):
        alone = {"tumor": tumor, "tcm": tcm}[name](texts[0]).to_dict()
        assert answer["documents"] == [alone | {"id": str(n + 1)} for n in range(len(texts))]


def test_describes_itself(server):
    assert server.client.get("/health").json()["models"] == ["tumor", "tcm"]
    description = server.client.get("/openapi.json").json()
    assert set(description["paths"]) == {"/health", "/extract"}
    [document] = extract(server, {"model": "tumor", "texts": TEXTS[:1]}).json()["documents"]
    schemas = description["components"]["schemas"]
    assert {*document, "product"} == set(schemas["Document"]["properties"])
    assert set(document["entities"][0]["attributes"]) <= set(schemas["Attributes"]["properties"])
    assert "token" in description["components"]["securitySchemes"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ({"model": "clinical", "texts": ["机密"]}, {}, 404, "not started with that model. It has tumor, tcm"),
        ({"model": "../models/tumor", "texts": []}, {}, 404, "not started with"),
        ({"model": "tumor", "texts": "机密"}, {}, 422, "body.texts: Input should be a valid list"),
        ({"model": "tumor", "texts": ["机密", None]}, {}, 422, "body.texts.1"),
        ({"model": "tumor", "texts": [""] * 10_001}, {}, 422, "at most 10000"),
        ({"texts": ["机密"]}, {}, 422, "body.model: Field required"),
        ({"model": "tumor", "texts": ["a" * 10_000_001]}, {}, 413, "10,000,000 characters"),
        ({"model": "tumor", "texts": []}, {"content-type": "text/plain"}, 415, "application/json"),
        ({"model": "tumor", "texts": []}, {"host": "elsewhere.test"}, 400, "Host"),
        ({"model": "tumor", "texts": []}, {"host": "127.0.0.1.elsewhere.test"}, 400, "Host"),
        ({"model": "tumor", "texts": []}, {"origin": "http://elsewhere.test"}, 403, "Origin"),
        ({"model": "tumor", "texts": []}, {"origin": "http://127.0.0.1:1"}, 403, "Origin"),
        ({"model": "tumor", "texts": []}, {"origin": "null"}, 403, "Origin"),
        ({"model": "tumor", "texts": []}, {"sec-fetch-site": "cross-site"}, 403, "Origin"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_is_json_that_names_the_cause_and_quotes_no_record(server, body, headers, status, cause):
    answer = extract(server, body, **headers)
    assert (answer.status_code, cause in answer.json()["error"], "机密" in answer.text) == (status, True, False)


def test_other_failures_are_json_too(server):
    as_json = {"content-type": "application/json"}
    assert "JSON decode error" in server.client.post("/extract", content="{", headers=as_json).json()["error"]
    assert "parsing the body" in server.client.post("/extract", content=b'"\xff"', headers=as_json).json()["error"]
    assert server.client.get("/extract").json() == {"error": "Method Not Allowed."}
    assert server.client.get("/docs").status_code == 404
    assert server.log.read_bytes().count(b"\n") == 1  # its address, and nothing of any request


@pytest.mark.parametrize("declared", [True, False])
def test_a_body_past_the_limit_is_refused(server, declared):
    parts = [b" " * (1 << 20)] * 17
    content = b"".join(parts) if declared else iter(parts)
    answer = server.client.post("/extract", content=content, headers={"content-type": "application/json"})
    assert (answer.status_code, answer.json()) == (
        413,
        {"error": "The body is over the limit of 16 MiB. Send it in parts."},
    )


def test_a_token_guards_every_record(tmp_path):
    (tmp_path / "terms.toml").write_text('[rename]\n"左乳" = "左侧乳腺"\n', "utf-8")
    options = ["--token", TOKEN, "--allow-host", "ward.test", "--terms", tmp_path / "terms.toml"]
    with Server(tmp_path, "tumor", *options) as server:
        body = {"model": "tumor", "texts": ["左乳癌。"]}
        assert extract(server, body).status_code == extract(server, body, authorization="Bearer x").status_code == 401
        assert server.client.get("/review/batches").status_code == 401
        assert server.client.get("/health").status_code == server.client.get("/").status_code == 200
        answer = extract(server, body, authorization=f"Bearer {TOKEN}", host="ward.test:80")
        assert answer.json()["documents"][0]["fields"] == {"PRIMARY_SITE": ["左侧乳腺"]}
        assert extract(server, body, authorization=f"Bearer {TOKEN}", host="other.test").status_code == 400


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", ""], "needs a token"),
        (["--allow-host", "ward.test"], "needs a token"),
        (["--token", "short"], "at least 16"),
        (["tumor", "./tumor"], "the same name"),
        (["--terms", "terms.toml"], "belongs to one model"),
    ],
)
def test_refuses_to_start(cli, arguments, cause):
    with pytest.raises(HanmedError, match=cause):
        cli("serve", "--folder", "reviews", *arguments)


def test_a_port_in_use_is_named(server, cli):
    with pytest.raises(HanmedError, match="Choose another --port"):
        cli("serve", "tcm", "--folder", "reviews", "--port", httpx.URL(server.address).port)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_stops_it_quietly(tmp_path):
    with Server(tmp_path, "tcm") as server:
        assert server.client.get("/health").is_success
        server.process.send_signal(signal.SIGINT)
        server.process.wait(30)
    assert "Traceback" not in server.log.read_text("utf-8")


def test_extraction_stops_when_its_client_has_gone(tmp_path, monkeypatch):
    model, read = hanmed.load("tumor", threads=1), []
    pipe = hanmed.Model.pipe
    monkeypatch.setattr(hanmed.Model, "pipe", lambda own, texts: (read.append(d) or d for d in pipe(own, texts)))
    body = json.dumps({"model": "tumor", "texts": ["胃癌。" * 30] * 5000}).encode()
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/extract", "query_string": b"", "headers": headers}
    messages = [{"type": "http.request", "body": body}]

    async def receive():
        while not messages and not read:
            await asyncio.sleep(0.01)
        return messages.pop() if messages else {"type": "http.disconnect"}

    async def send(_):
        pass

    async def run():
        await create_app({"tumor": model}, tmp_path)(scope, receive, send)
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    asyncio.run(run())
    assert 0 < len(read) < 1000
