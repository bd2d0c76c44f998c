"""Requests, replies, and the conversations that are made of them."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NotRequired, TypeVar

from pydantic import BaseModel, Field, model_validator
from typing_extensions import TypedDict

from manyfolk.predictors.backends.protocol import Message


@dataclass(frozen=True)
class ChatRequest:
    """One request for a chat completion, with bounds on what it can cost."""

    messages: tuple[Message, ...]
    parameters: dict[str, Any]
    """The body's other fields, in the server's own words."""
    most_input: int
    most_output: int
    """Upper bounds on the tokens that the server can bill."""
    planned: int = 1
    """How many such requests the answer still needs. All are reserved at once, so no cap strands half an answer."""

    @property
    def words(self) -> int:
        return sum(len(message.content.split()) for message in self.messages)

    @property
    def text_bytes(self) -> int:
        return sum(len(message.content.encode()) for message in self.messages)


class Alternative(TypedDict):
    """A likely token with its logprob. It is a plain dict for speed, since a reply has dozens."""

    token: str
    logprob: NotRequired[float | None]


class Token(BaseModel):
    """A token of a completion, with the likeliest alternatives in its place."""

    token: str
    top_logprobs: list[Alternative] | None = None


class _Logprobs(BaseModel):
    """The `logprobs` field of a completion."""

    content: list[Token] | None = None


class _Message(BaseModel):
    """The `message` field of a completion."""

    content: str | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class Completion(BaseModel):
    """One of the completions in a server's reply."""

    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @model_validator(mode="after")
    def _says_something(self) -> "Completion":
        if "message" not in self.model_fields_set and not (self.refused or self.cut_off):
            raise ValueError("Only a completion that was filtered or cut off may lack a message.")
        return self

    @property
    def text(self) -> str:
        """The text without any <think> block. Some templates open that tag in the prompt, so only its end may show."""
        return (self.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()

    @property
    def tokens(self) -> list[Token]:
        if self.logprobs is None:
            return []
        return self.logprobs.content or []

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def refused(self) -> bool:
        # Gemini adds its reason, as in "content_filter: PROHIBITED_CONTENT".
        return bool(self.message.refusal) or (self.finish_reason or "").startswith("content_filter")

    @property
    def thought(self) -> bool:
        """Whether the model reasoned before answering, openly or in hidden tokens."""
        tagged = "think>" in (self.message.content or "")
        hidden = self.cut_off and not self.text
        return tagged or hidden or bool(self.message.reasoning or self.message.reasoning_content)


class _OutputDetails(BaseModel):
    """The breakdown of a reply's output tokens."""

    reasoning_tokens: int | None = None


class Usage(BaseModel):
    """The token counts that a server reports for one request."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None

    @property
    def unlisted_tokens(self) -> int:
        """Tokens that only the total shows. Gemini counts its thoughts there, and bills them as output."""
        if not (self.total_tokens and self.prompt_tokens):
            return 0
        return max(self.total_tokens - self.prompt_tokens - (self.completion_tokens or 0), 0)


class ChatReply(BaseModel):
    """The parts of a chat completion that are read."""

    choices: list[Completion] = Field(min_length=1)
    usage: Usage | None = None
    model: str | None = None
    system_fingerprint: Any = None
    provider: Any = None
    """Who answered, if the server is a router such as OpenRouter."""

    @property
    def first(self) -> Completion:
        return self.choices[0]

    @property
    def input_tokens(self) -> int | None:
        if self.usage is None:
            return None
        return self.usage.prompt_tokens or None  # Servers that do not count report 0.

    @property
    def output_tokens(self) -> int | None:
        if self.usage is None:
            return None
        if self.usage.unlisted_tokens:
            return (self.usage.completion_tokens or 0) + self.usage.unlisted_tokens
        return self.usage.completion_tokens

    @property
    def thought(self) -> bool:
        details = self.usage.completion_tokens_details if self.usage else None
        unlisted = self.usage.unlisted_tokens if self.usage else 0
        return self.first.thought or bool(unlisted or (details and details.reasoning_tokens))


Answer = TypeVar("Answer")

ServerConversation = Generator[ChatRequest, ChatReply, Answer]
"""A generator that yields requests, is sent their replies, and returns an answer. The dispatcher does the sending."""
