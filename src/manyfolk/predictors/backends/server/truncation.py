"""Stops a run whose server cuts long prompts without saying so, as Ollama does. What gets lost is often the persona."""

from dataclasses import replace

from manyfolk.core.errors import RunStopped
from manyfolk.predictors.backends.server.exchange import Answer, ChatReply, ChatRequest, ServerConversation

# Ollama's smallest default context has this many tokens, and no token is shorter than a byte.
_BYTES_THAT_FIT = 4096
_PADDING = " and so on and so on"


def uncut(conversation: ServerConversation[Answer]) -> ServerConversation[Answer]:
    """The same conversation, which never gets the reply to a prompt that was cut."""
    request = next(conversation)
    checked = None
    while True:
        reply = yield request
        if request.messages != checked and (yield from _was_cut(request, reply)):
            raise RunStopped(
                f"The server cut a prompt of {request.text_bytes:,} bytes to {reply.input_tokens:,} tokens, so its "
                "answer was not kept. Give the model a longer context: for Ollama, restart it with a larger "
                "OLLAMA_CONTEXT_LENGTH, such as 32768."
            )
        checked = request.messages
        try:
            request = conversation.send(reply)
        except StopIteration as finished:
            return finished.value


def _was_cut(request: ChatRequest, reply: ChatReply) -> ServerConversation[bool]:
    if reply.input_tokens is None:
        return False
    # No context is under 1,000 tokens: a count that small has left out a cached prefix.
    if 1000 <= reply.input_tokens < 0.9 * request.words:
        return True
    if reply.system_fingerprint != "fp_ollama" or request.text_bytes <= _BYTES_THAT_FIT:
        return False
    # Words are too rough a measure to show a small cut. But a prompt that was read whole grows when it is padded.
    padded = yield _padded(request)
    return padded.input_tokens is not None and padded.input_tokens <= reply.input_tokens


def _padded(request: ChatRequest) -> ChatRequest:
    """The request with a few more words in its oldest turn, which is the first that Ollama drops."""
    messages = list(request.messages)
    oldest = next((place for place, message in enumerate(messages) if message.role != "system"), 0)
    messages[oldest] = replace(messages[oldest], content=messages[oldest].content + _PADDING)
    parameters = request.parameters | {"max_tokens": 1}
    return ChatRequest(tuple(messages), parameters, request.most_input + len(_PADDING), request.most_output)
