export const API = "api/v1";
export const runPath = (name) => `runs/${encodeURIComponent(name)}`;

// A refusal becomes an Error with its `problems`.
export async function call(path, body, method = body ? "POST" : "GET") {
  const json = body && !(body instanceof File);
  const request = { method, body: json ? JSON.stringify(body) : body };
  if (json) request.headers = { "Content-Type": "application/json" };
  const response = await fetch(`${API}/${path}`, request).catch(() => {
    throw new Error("The server does not answer. Is `manyfolk serve` still running?");
  });
  if (response.ok) return response.json();
  const { problems } = await response.json().catch(() => ({}));
  const message = problems?.map((problem) => problem.message).join(" ") ?? `The server failed (${response.status}).`;
  throw Object.assign(new Error(message), { problems });
}

// Shows what `path` gives whenever that changes, until the element leaves the page or `show` returns true.
export async function follow(path, element, show, failed) {
  let before;
  do {
    try {
      const now = await call(path);
      if (JSON.stringify(now) !== before && (await show(now))) return;
      before = JSON.stringify(now);
    } catch (error) {
      before = undefined;
      failed(error);
    }
    await new Promise((resume) => setTimeout(resume, 700));
  } while (element.isConnected);
}
