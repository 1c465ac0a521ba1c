package dev.cloakroom.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.file.PathUtils;

/** Installs a {@link CrashTrigger} in a node, and chooses the step at which it fires. */
final class CrashPoint {
    private CrashPoint() {}

    static void install(NodeProcess node) throws Exception {
        install(node, List.of());
    }

    /** Adds the step "after METHOD" for each pair of a class and a method. */
    static void install(NodeProcess node, List<List<String>> methods) throws Exception {
        String more = methods.stream()
                .map(method -> PackagedProduct.rule(
                        method.get(0),
                        method.get(1),
                        "EXIT",
                        "dev.cloakroom.e2e.CrashTrigger.pass(\"after " + method.get(1) + "\")"))
                .collect(Collectors.joining());
        String type = "dev/cloakroom/e2e/CrashTrigger.class";
        PathUtils.createParentDirectories(node.home.resolve("agent/" + type));
        Files.copy(PackagedProduct.jarOf(CrashTrigger.class).resolve(type), node.home.resolve("agent/" + type));
        node.environment.put("CLOAKROOM_CLASSPATH", "agent");
        node.environment.put("JAVA_OPTS", "-Xmx128m " + PackagedProduct.byteman(node.home, rules() + more));
    }

    /** Returns the Byteman rules that call the trigger at each step of a commit. */
    static String rules() {
        StringBuilder rules = new StringBuilder();
        for (String method : List.of("prepare", "commit", "rollback")) {
            // A consumer that finds its queue empty commits in one phase. That commit belongs to no message.
            String branch = method.equals("commit") ? "($2 ? \"alone\" : $0.toString())" : "$0.toString()";
            rules.append(rule("NamedXaResource", method, "ENTRY", "\"before " + method + " \" + " + branch));
            rules.append(rule("NamedXaResource", method, "EXIT", "\"after " + method + " \" + " + branch));
        }
        rules.append(rule("TransactionLog", "write", "EXIT", "\"after log\""));
        rules.append(rule("TransactionLog", "remove", "ENTRY", "\"before forgetting\""));
        return rules.toString();
    }

    static void arm(NodeProcess node, String step) throws IOException {
        Files.move(Files.writeString(node.home.resolve("tripwire.new"), step), node.home.resolve("tripwire"));
    }

    private static String rule(String type, String method, String moment, String step) {
        return PackagedProduct.rule(
                "dev.cloakroom.xa." + type, method, moment, "dev.cloakroom.e2e.CrashTrigger.pass(" + step + ")");
    }
}
