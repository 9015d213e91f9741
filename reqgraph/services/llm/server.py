"""One call to an OpenAI-compatible server."""

from typing import Any

import openai
import orjson

from reqgraph.services.llm.replies import Reply
from reqgraph.services.llm.settings import Settings

RETRIES = 2
THINKING = 8  # times the longest reply, since a reasoning model's thoughts count towards it


class CallError(Exception):
    """`fatal`: no other call would fare better."""

    def __init__(self, why: str, *, fatal: bool = False) -> None:
        super().__init__(why)
        self.fatal = fatal


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._key = settings, settings.key()
        self._reasoning = self._reached = False
        self._api = openai.OpenAI(
            base_url=settings.url,
            api_key="unused",
            timeout=openai.Timeout(settings.timeout, connect=min(settings.timeout, 10)),
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=False, event_hooks={"request": [self._sign]}
            ),
        )

    def close(self) -> None:
        self._api.close()

    def complete(self, body: dict[str, Any]) -> Reply:
        try:
            content = self._post(body)
        except openai.APITimeoutError as error:
            raise CallError(f"No reply came in {self._settings.timeout} s.") from error
        except openai.APIConnectionError as error:
            why = "The server cannot be reached. Is it running at that URL?"
            raise CallError(why, fatal=not self._reached) from error
        except openai.APIStatusError as error:
            raise self._failure(error) from None
        self._reached = True
        try:
            reply = orjson.loads(content)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            message, finish = choice["message"], str(choice.get("finish_reason"))
            return Reply(
                self._masked(str(message.get("content") or "")),
                finish,
                bool(message.get("refusal")) or finish == "content_filter",
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CallError("What the server sent is no chat completion.") from error

    def _post(self, body: dict[str, Any]) -> bytes:
        """Ollama reads only `max_tokens`. Reasoning models refuse it, and `temperature` too."""
        if not self._reasoning:
            try:
                return self._api.post("/chat/completions", body=body, cast_to=bytes)
            except openai.BadRequestError as error:
                if (
                    error.param not in ("temperature", "max_tokens")
                    and "max_completion_tokens" not in error.message
                ):
                    raise
                self._reasoning = True
        rest = {name: v for name, v in body.items() if name not in ("temperature", "max_tokens")}
        rest["max_completion_tokens"] = THINKING * body["max_tokens"]
        return self._api.post("/chat/completions", body=rest, cast_to=bytes)

    def _sign(self, request: Any) -> None:
        """The package adds headers from OPENAI_* variables, which are meant for another server."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "reqgraph",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        )

    def _failure(self, error: openai.APIStatusError) -> CallError:
        status = error.status_code
        if status in (401, 403):  # the server's own words may quote a part of the key
            name = self._settings.key_variable
            fix = f"Check {name}." if name else "Set REQGRAPH_LLM_KEY."
            return CallError(f"The server refused access ({status}). {fix}", fatal=True)
        if status < 400:
            return CallError("The server redirects, which is not followed.", fatal=True)
        said = error.body.get("message", "") if isinstance(error.body, dict) else error.body
        said = self._masked(str(said or ""))[:200].strip().rstrip(".") or "it gave no reason"
        why = f"The server answered {status}: {said}."
        if status in (404, 405):
            why += " Check the model's name and the URL, which usually ends in /v1."
        return CallError(why, fatal=status in (404, 405))

    def _masked(self, text: str) -> str:
        # Local servers take a word such as "none" for a key, and that must stay in a reply.
        return text.replace(self._key, "[key]") if len(self._key) > 11 else text
