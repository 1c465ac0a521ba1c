package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A node's OpenAPI document. Each request that is sent through this class is checked against it. */
final class OpenApiChecker {
    final JsonNode document;
    final Set<String> uncalledOperations;

    private final NodeProcess node;

    OpenApiChecker(NodeProcess node) throws Exception {
        this.node = node;
        document = NodeProcess.json(node.get("/openapi.json"), JsonNode.class);
        // Clients must ignore unknown fields. In this test, an undocumented field is an error.
        forbidOtherFields(document);
        uncalledOperations = new TreeSet<>(operations());
    }

    /** Returns the method and the path of each operation. */
    List<String> operations() {
        return document.get("paths").properties().stream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .filter(key -> !key.equals("parameters"))
                        .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .toList();
    }

    /** Sends a request that must succeed, and returns the JSON of its response, if there is any. */
    JsonNode call(String method, String url, String body, String... headers) throws Exception {
        String path = url.replaceFirst("\\?.*", "");
        String name = operations().stream()
                .filter(one -> (method + " " + path).matches(one.replaceAll("\\{\\w+}", "[^/]+")))
                .findFirst()
                .orElseThrow();
        JsonNode operation =
                document.get("paths").get(name.substring(method.length() + 1)).get(method.toLowerCase(Locale.ROOT));
        if (uncalledOperations.remove(name)) {
            compareParameters(name, operation, method, path);
        }
        HttpResponse<byte[]> response = node.request(method, url, body.getBytes(UTF_8), headers);
        JsonNode described = resolved(operation.get("responses").path(Integer.toString(response.statusCode())));
        assertThat(described.isObject())
                .as("%s is described to answer %d", name, response.statusCode())
                .isTrue();
        described
                .path("headers")
                .fieldNames()
                .forEachRemaining(header -> assertThat(response.headers().firstValue(header))
                        .as("%s of %s", header, name)
                        .isPresent());
        String type = response.headers().firstValue("Content-Type").orElse("").replaceFirst(";.*", "");
        if (response.body().length > 0 && !described.path("content").has("*/*")) {
            assertThat(described.path("content").has(type))
                    .as("%s is described to answer %s", name, type)
                    .isTrue();
        }
        return type.equals("application/json") && response.body().length > 0
                ? validated(response, described.get("content").get(type).get("schema"))
                : document.path("none");
    }

    /** The server's error for an unknown query parameter lists the parameters that it accepts. */
    private void compareParameters(String name, JsonNode operation, String method, String path) throws Exception {
        List<String> described = operation
                .path("parameters")
                .valueStream()
                .map(this::resolved)
                .filter(parameter -> parameter.get("in").asText().equals("query"))
                .map(parameter -> parameter.get("name").asText())
                .toList();
        if (described.isEmpty() && !method.equals("GET")) {
            return;
        }
        HttpResponse<byte[]> response = node.request(method, path + "?other=1", new byte[0]);
        String taken = response.statusCode() == 400
                ? validated(response, document.at("/components/schemas/Problem"))
                        .get("detail")
                        .asText()
                        .replaceFirst(".*: ", "")
                : "";
        assertThat(Pattern.compile("\\w+").matcher(taken).results().map(MatchResult::group))
                .as("the parameters of %s", name)
                .containsExactlyInAnyOrderElementsOf(described);
    }

    private JsonNode validated(HttpResponse<byte[]> response, JsonNode schema) {
        JsonNode json = NodeProcess.json(response, JsonNode.class);
        ObjectNode whole = schema.deepCopy();
        whole.set("components", document.get("components"));
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(whole)
                        .validate(json))
                .as("%s of %s", json, response.uri())
                .isEmpty();
        return json;
    }

    private JsonNode resolved(JsonNode part) {
        return part.has("$ref") ? document.at(part.get("$ref").asText().substring(1)) : part;
    }

    private static void forbidOtherFields(JsonNode part) {
        if (part.path("required").isArray()) {
            ((ObjectNode) part).put("additionalProperties", false);
        }
        part.forEach(OpenApiChecker::forbidOtherFields);
    }
}
