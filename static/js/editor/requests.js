/* The editor's calls to the site. */
const token = document.querySelector("[name=csrfmiddlewaretoken]").value;

/** Gives the response if it is the editor's own answer, which may be a refusal. Otherwise throws, with a message to show. */
export async function ask(address, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json", "X-CSRFToken": currentToken() }, body: JSON.stringify(body) };
  const response = await fetch(address, body ? post : {}).catch(() => {
    throw new Error("The site cannot be reached.");
  });
  if (response.redirected || response.status === 403) throw new Error("You are signed out. Sign in again in another tab.");
  if (response.status === 404) throw new Error("This draft has been discarded, or is no longer yours.");
  const isJson = response.headers.get("Content-Type") === "application/json";
  if (!response.ok && !isJson) throw new Error(`The site answered ${response.status}.`);
  return response;
}

/** Signing in again, in another tab, changes it. */
function currentToken() {
  return /(?:^|; )csrftoken=(\w+)/.exec(document.cookie)?.[1] ?? token;
}
