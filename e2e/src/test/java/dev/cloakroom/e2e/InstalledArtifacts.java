package dev.cloakroom.e2e;

import java.util.List;
import java.util.Map;

/** Installs this build's libraries in the local Maven repository, for the examples that are built outside the checkout. */
final class InstalledArtifacts {
    private InstalledArtifacts() {}

    /** The lock and the marker keep one fork from replacing a jar that another fork's example is using. */
    static void install() throws Exception {
        PackagedProduct.exec(
                        PackagedProduct.CHECKOUT,
                        Map.of("MAVEN_OPTS", PackagedProduct.QUICK_START),
                        List.of("flock", "e2e/target", "bash", "-ec", """
                [[ e2e/target/installed -nt cli/target/cloakroom.jar ]] && exit
                mvn -B -q -N install:install
                mvn -B -q -N install:install-file -DpomFile=junit/pom.xml -Dfile=junit/target/cloakroom-junit-0.2.0.jar
                mvn -B -q -pl protocol,spi,contracts,client,client-jms,client-camel,spring-boot-starter jar:jar install:install
                touch e2e/target/installed"""))
                .ok();
    }
}
