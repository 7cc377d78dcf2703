// Signing in, and calling the admin routes. The token lasts as long as the tab.

const HERE = `${location.origin}/moderation`;

export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function call(token, method, path, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const reply = await fetch(`/api/v1/admin${path}`, {
    method, headers, body: JSON.stringify(body), cache: "no-store",
  });
  if (reply.status === 204) return null;
  const json = await reply.json();
  if (!reply.ok) throw new Refused(reply.status, json.detail);
  return json;
}

export async function admin(method, path, body) {
  try {
    return await call(sessionStorage.token, method, path, body);
  } catch (error) {
    if (error.status === 401 || error.status === 403) signOut();
    throw error;
  }
}

export const read = (path, query = {}) => admin("GET", `${path}?${new URLSearchParams(query)}`);

export const isSignedIn = () => "token" in sessionStorage;

/** Keeps the token if it is an admin's, and otherwise throws the reason. */
export async function signIn(token) {
  await call(token, "GET", "/audit?limit=1");
  sessionStorage.token = token;
}

/** Loads the page anew, so that nothing that it showed is left. */
export function signOut() {
  sessionStorage.clear();
  location.replace(HERE);
}

export const findProvider = async () => (await fetch(`${HERE}/sign-in`)).json();

function base64url(bytes) {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

const secret = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

/** The first half of the code flow, with PKCE. */
export async function goToProvider(provider) {
  const [state, verifier] = [secret(), secret()];
  sessionStorage.attempt = JSON.stringify({ state, verifier });
  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const url = new URL(provider.authorization_endpoint);
  Object.entries({
    response_type: "code",
    client_id: provider.client_id,
    redirect_uri: HERE,
    scope: provider.scope,
    state,
    code_challenge: base64url(challenge),
    code_challenge_method: "S256",
  }).forEach(([name, value]) => url.searchParams.set(name, value));
  location.assign(url);
}

/** The second half, if the provider has just sent us back here. */
export async function returnFromProvider(provider) {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  history.replaceState(null, "", HERE);
  const { state, verifier } = JSON.parse(sessionStorage.attempt ?? "{}");
  sessionStorage.removeItem("attempt");
  if (answer.get("state") !== state) throw new Error("That sign-in did not start here. Try again.");
  if (!answer.has("code")) throw new Error(`The provider said no: ${answer.get("error")}`);

  const body = new URLSearchParams({
    grant_type: "authorization_code",
    code: answer.get("code"),
    client_id: provider.client_id,
    redirect_uri: HERE,
    code_verifier: verifier,
  });
  const tokens = await (await fetch(provider.token_endpoint, { method: "POST", body })).json();
  if (tokens.error) throw new Error(`The provider said no: ${tokens.error}`);
  // Providers differ in which of the two tokens carries roles.
  await signIn(tokens.access_token).catch(() => signIn(tokens.id_token));
}
