package dev.lockstep.localwarehouse.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.localwarehouse.api.Request.Refusal;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;

/** OAuth for machines. Any secret is right, and the token is the client's id, which so becomes the principal. */
record OAuthApi(String address) {
    void handle(Request request) throws IOException {
        switch (request.route()) {
            case "GET /oidc/.well-known/oauth-authorization-server" ->
                request.answer(Map.of(
                        "token_endpoint", address + "/oidc/v1/token",
                        "authorization_endpoint", address + "/oidc/v1/authorize"));
            case "POST /oidc/v1/token" -> {
                Map<String, String> form = request.form();
                String basic = new String(Base64.getDecoder().decode(request.credentials("Basic")), UTF_8);
                String client = form.getOrDefault("client_id", basic.split(":", -1)[0]);
                if (client.isEmpty() || !"client_credentials".equals(form.get("grant_type"))) {
                    throw new Refusal(400, "invalid_request", "Only client credentials are accepted.");
                }
                request.answer(Map.of("access_token", client, "token_type", "Bearer", "expires_in", 3600));
            }
            default -> throw Refusal.notFound(request.route());
        }
    }
}
