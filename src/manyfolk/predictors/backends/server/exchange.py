"""Requests, replies, and the conversations that are made of them."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NotRequired, TypeVar

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from manyfolk.predictors.backends.protocol import Message


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    parameters: dict[str, Any]
    """The body's other fields, in the server's own words."""
    most_input: int
    most_output: int
    """Upper bounds on the tokens that the server can bill."""
    planned: int = 1
    """How many like it the answer still needs. All are reserved at once, so that no cap strands half an answer."""


class Alternative(TypedDict):
    """A reply has dozens. As models of their own, they would cost more than all the rest of a request."""

    token: str
    logprob: NotRequired[float | None]


class Token(BaseModel):
    token: str
    top_logprobs: list[Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class Completion(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def text(self) -> str:
        """The reply without its thoughts. Some templates open the tag in the prompt, so only its end may appear."""
        return (self.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()

    @property
    def tokens(self) -> list[Token]:
        return (self.logprobs and self.logprobs.content) or []

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def refused(self) -> bool:
        return bool(self.message.refusal) or self.finish_reason == "content_filter"

    @property
    def thought(self) -> bool:
        tagged = "think>" in (self.message.content or "")
        hidden = self.cut_off and not self.text
        return tagged or hidden or bool(self.message.reasoning or self.message.reasoning_content)


class _OutputDetails(BaseModel):
    reasoning_tokens: int | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None


class Reply(BaseModel):
    """The parts of a chat completion that are read."""

    choices: list[Completion] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def first(self) -> Completion:
        return self.choices[0]

    @property
    def input_tokens(self) -> int | None:
        return (self.usage and self.usage.prompt_tokens) or None  # Servers that do not count report 0.

    @property
    def output_tokens(self) -> int | None:
        return self.usage.completion_tokens if self.usage else None

    @property
    def thought(self) -> bool:
        details = self.usage and self.usage.completion_tokens_details
        return self.first.thought or bool(details and details.reasoning_tokens)


Answer = TypeVar("Answer")

Conversation = Generator[Request, Reply, Answer]
"""Yields each request, is sent its reply, and returns an answer. Sending, retries and caps are the dispatcher's job."""
