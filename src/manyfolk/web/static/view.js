// What a screen shows, such as its filters or its person. It is kept after a ? in the address, and so outlasts a reload,
// Back, and a change of arm or tab.

const query = () => new URLSearchParams(location.hash.split("?")[1]);

// A remembered value, or undefined.
export function recalled(key) {
  try {
    return JSON.parse(query().get(key)) ?? undefined;
  } catch {
    return undefined;
  }
}

// Null forgets a value.
export function remember(values) {
  const kept = query();
  for (const [key, value] of Object.entries(values)) {
    if (value == null) kept.delete(key);
    else kept.set(key, JSON.stringify(value));
  }
  history.replaceState(null, "", withView(location.hash.split("?")[0], kept));
}

// An address with these values to show.
export const showing = (address, values) =>
  withView(address, new URLSearchParams(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)])));

export const withView = (address, kept = query()) => (kept.size ? `${address}?${kept}` : address);
