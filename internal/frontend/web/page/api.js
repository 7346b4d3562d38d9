// Requests to the daemon. A failure is an Error whose message can be shown.

const patienceSeconds = 20;

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function request(address, options) {
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(patienceSeconds * 1000) }).catch((failure) => {
    throw new Error(failure.name === 'TimeoutError'
      ? `autofixd has not answered within ${patienceSeconds} seconds. Reload the page to see how things stand.`
      : 'autofixd does not answer. Check that it is still running.');
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {string} path */
export const get = async (path) => (await request(`api/${path}`)).json();

/**
 * @param {string} path
 * @param {object} [body]
 */
export async function post(path, body = {}) {
  return (await request(`api/${path}`, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) })).json();
}
