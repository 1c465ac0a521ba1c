package dev.cloakroom.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ModuleBoundariesTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.cloakroom");

    /** The direct dependencies that each module may have. It may also use their transitive dependencies. */
    private static final Map<String, List<String>> ALLOWED_DEPENDENCIES = Map.ofEntries(
            entry("protocol", List.of()),
            entry("xa", List.of()),
            entry("postgres", List.of()),
            entry("spi", List.of("protocol")),
            entry("sql", List.of("spi")),
            entry("common", List.of("spi")),
            entry("staging", List.of("xa", "sql", "common")),
            entry("journal", List.of("sql")),
            entry("routes", List.of("staging", "journal")),
            entry("notifier", List.of("routes")),
            entry("engine", List.of("notifier")),
            entry("connectors", List.of("sql", "common")),
            entry("server", List.of("engine", "postgres")),
            entry("client", List.of("protocol")),
            entry("cli", List.of("client", "server")));

    @Test
    void eachModuleUsesOnlyItsAllowedDependencies() {
        classes()
                .should()
                .resideInAnyPackage(packages(ALLOWED_DEPENDENCIES.keySet().stream()))
                .check(PRODUCT);
        for (String module : ALLOWED_DEPENDENCIES.keySet()) {
            Set<String> allowed = withDependencies(module).collect(toSet());
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(Stream.of(module)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(
                            packages(ALLOWED_DEPENDENCIES.keySet().stream().filter(other -> !allowed.contains(other))))
                    .check(PRODUCT);
        }
    }

    @Test
    void noPackagesDependOnEachOtherInACycle() {
        slices().matching("dev.cloakroom.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void connectorsUseOnlyWhatAPluginCanAndTheJdbcUtilities() {
        noClasses()
                .that()
                .resideInAPackage("dev.cloakroom.connectors..")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("dev.cloakroom.sql..").and(resideOutsideOfPackage("dev.cloakroom.sql.jdbc")))
                .check(PRODUCT);
    }

    @Test
    void theEngineKnowsNoTypeOfStore() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cloakroom.staging..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.cloakroom.staging.s3..", "dev.cloakroom.staging.postgres..")
                .check(PRODUCT);
    }

    @Test
    void theEngineKnowsNoHttpStatus() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(withDependencies("engine").filter(module -> !module.equals("protocol"))))
                .should()
                .callMethod(Problem.class, "status")
                .orShould()
                .callMethod(ErrorCode.class, "status")
                .check(PRODUCT);
    }

    @Test
    void theClientDoesNotDependOnServerLibraries() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(withDependencies("client")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..", "org.jdbi..", "org.apache..", "com.arjuna..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheCommandsThatRunANodeDependOnTheServer() {
        noClasses()
                .that()
                .resideInAPackage("dev.cloakroom.cli")
                .and()
                .haveNameNotMatching(".*\\.(LocalNode|LocalRestore|KeysCommand|Demo)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(withDependencies("server").filter(module -> !module.equals("protocol"))))
                .check(PRODUCT);
    }

    @Test
    void everyPackageDeclaresItsNullness() {
        assertThat(PRODUCT).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }

    private static Stream<String> withDependencies(String module) {
        return Stream.concat(
                Stream.of(module),
                ALLOWED_DEPENDENCIES.get(module).stream().flatMap(ModuleBoundariesTest::withDependencies));
    }

    private static String[] packages(Stream<String> modules) {
        return modules.map(module -> "dev.cloakroom." + module + "..").toArray(String[]::new);
    }
}
