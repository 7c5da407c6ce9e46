// Asking the server.

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Gives the response, or throws an error with words for a person and the HTTP `status`. */
export async function request(method, path, options = {}) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { method, cache: "no-store", ...options });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("hgf is not answering. Is it still running?", { cause: error });
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `hgf answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export async function ask(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** Reads and writes a list in the browser's storage. If that is refused, the list is empty. */
export function storedList(storage, key) {
  const attempt = (action) => {
    try {
      return action(window[storage]);
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt((store) => JSON.parse(store.getItem(key))) ?? [],
    write: (list) =>
      attempt((store) => {
        store.removeItem(key); // If the new list does not fit, an old one must not stay.
        if (list.length) store.setItem(key, JSON.stringify(list));
      }),
  };
}
