// Requests to the daemon. A failure is an Error whose message can be shown.

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error('autofixd does not answer. Check that it is still running.');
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
