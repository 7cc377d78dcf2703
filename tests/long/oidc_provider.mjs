// A real OpenID Connect provider with one app, whose access tokens are JWTs for our API.
// Arguments: the port, and the algorithm to sign with.
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";

const [port, alg] = process.argv.slice(2);
const kinds = {
  RS256: ["rsa", { modulusLength: 2048 }],
  PS256: ["rsa", { modulusLength: 2048 }],
  ES256: ["ec", { namedCurve: "P-256" }],
  EdDSA: ["ed25519"],
};
const roles = (subject) => ({ realm_access: { roles: subject === "boss" ? ["admin"] : [] } });

new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [generateKeyPairSync(...kinds[alg]).privateKey.export({ format: "jwk" })] },
  clients: [
    {
      client_id: "phone",
      token_endpoint_auth_method: "none",
      redirect_uris: ["https://app.example.com/back"],
      id_token_signed_response_alg: alg,
    },
  ],
  extraTokenClaims: (_, token) => roles(token.accountId),
  features: {
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_, audience) => ({
        audience,
        scope: "api",
        accessTokenFormat: "jwt",
        jwt: { sign: { alg } },
      }),
    },
  },
}).listen(port, "127.0.0.1");
