// Talks to the editor's server. Addresses are relative, so each carries the token.

/** The server said no. `state` is its present tree, if this page showed an older one. */
class Refusal extends Error {
  constructor({ problem, state, general }) {
    super(problem);
    Object.assign(this, { state, general });
  }
}

const server = {
  version: null, // Of the tree that this page shows.

  async fetch(path, options) {
    let response;
    try {
      response = await fetch(path, options);
    } catch {
      const problem = "The editor has stopped. Start it again in the same way to go on.";
      throw new Refusal({ problem, general: true });
    }
    if (response.ok) return response;
    const failure = { problem: "The editor failed, and changed nothing. Its terminal says why.", general: true };
    throw new Refusal(await response.json().catch(() => failure));
  },

  async ask(path, values = {}) {
    const body = JSON.stringify({ version: this.version, ...values });
    return (await this.fetch(path, { method: "POST", body })).json();
  },

  async download(name, query) {
    const response = await this.fetch(`take/${name}?${new URLSearchParams(query)}`);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
};

/** For a drag or a held key: runs one call at a time, and of those that waited, only the last. */
function latestOnly(work) {
  let waiting = null;
  let isRunning = false;
  return async (...given) => {
    waiting = given;
    if (isRunning) return;
    isRunning = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await work(...next);
      }
    } finally {
      isRunning = false;
    }
  };
}
