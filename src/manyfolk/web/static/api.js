// Requests to the server.

export const API = "api/v1";
export const INTERNAL = "api/internal";
export const runPath = (name) => `${API}/runs/${encodeURIComponent(name)}`;
export const pagePath = (name) => `${INTERNAL}/runs/${encodeURIComponent(name)}`;

const POLL_MILLISECONDS = 700;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Sends a File as it is, and any other body as JSON. A refusal is thrown as an Error that has its `problems`.
async function send(path, body, method = body ? "POST" : "GET", signal = undefined) {
  const request = { method, body, signal };
  if (body && !(body instanceof File)) {
    request.body = JSON.stringify(body);
    request.headers = { "Content-Type": "application/json" };
  }
  const response = await fetch(path, request).catch(unreachable);
  if (response.ok) return response;
  const { problems } = await response.json().catch(() => ({}));
  throw problems ? refusal(problems) : new Error(`The server failed (${response.status}).`);
}

function unreachable() {
  const error = new Error("The server does not answer. Is `manyfolk serve` still running?");
  error.isUnreachable = true;
  throw error;
}

function refusal(problems) {
  const error = new Error(problems.map((problem) => problem.message).join(" "));
  error.problems = problems;
  return error;
}

// Makes a request, and returns the JSON of its answer.
export async function call(path, body, method) {
  const response = await send(path, body, method);
  return response.json();
}

// Hands each line of JSON to `onLine` as it comes, and returns the last. `signal` may abort it.
export async function stream(path, body, onLine, signal) {
  const response = await send(path, body, "POST", signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let last = {};
  while (true) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) break;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      last = JSON.parse(line);
      onLine(last);
    }
  }
  if (last.problems) throw refusal(last.problems);
  return last;
}

// Calls `again` soon, if the error was a server that did not answer and the element is still on the page.
export async function retryAfterOutage(error, element, again) {
  if (!error.isUnreachable) return;
  await sleep(2 * POLL_MILLISECONDS);
  if (element.isConnected) again();
}

// Polls `path`, and calls `onChange` with each new answer, until the element leaves the page or that returns true.
export async function follow(path, element, onChange, onError) {
  let shown;
  do {
    try {
      const answer = await call(path);
      const text = JSON.stringify(answer);
      if (text !== shown && (await onChange(answer))) return;
      shown = text;
    } catch (error) {
      shown = undefined;
      onError(error);
    }
    await sleep(POLL_MILLISECONDS);
  } while (element.isConnected);
}
