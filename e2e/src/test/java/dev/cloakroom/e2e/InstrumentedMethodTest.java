package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Every method that a test injects a fault into must exist. This includes the tests that are tagged {@code long}. */
class InstrumentedMethodTest {
    private static final Path SOURCES = Path.of("src/test/java/dev/cloakroom/e2e");

    /** A class name followed by a method name, either as two string arguments or as two values in one CSV row. */
    private static final Pattern ARGUMENTS =
            Pattern.compile("\"(dev\\.cloakroom\\.[a-z0-9.]+[A-Z][\\w$]*)(?:\",\\s*\"|, )(\\w+)[\",]");

    @Test
    void theMethodsThatTheTestsNameExist() throws IOException {
        StringBuilder sources = new StringBuilder();
        for (String name : PackagedProduct.fileNames(SOURCES)) {
            if (name.endsWith(".java")) {
                sources.append(Files.readString(SOURCES.resolve(name)));
            }
        }

        assertThat(InstrumentedMethod.inRules(sources.toString()))
                .isNotEmpty()
                .allSatisfy(InstrumentedMethod::assertExists);
        assertThat(InstrumentedMethod.find(ARGUMENTS, sources.toString()))
                .isNotEmpty()
                .allSatisfy(InstrumentedMethod::assertExists);
    }

    @Test
    void theMethodsOfTheCrashPointsExist() {
        assertThat(InstrumentedMethod.inRules(CrashPoint.rules()))
                .hasSize(8)
                .allSatisfy(InstrumentedMethod::assertExists);
    }

    @Test
    void theMethodsThatTheCrashTriggerLooksForExist() {
        for (String frame : new String[] {
            CrashTrigger.RECOVERY,
            CrashTrigger.CLIENT_COMMIT,
            CrashTrigger.RECEIVE,
            CrashTrigger.RELEASE,
            CrashTrigger.REDIRECT
        }) {
            int dot = frame.lastIndexOf('.');
            new InstrumentedMethod(frame.substring(0, dot), frame.substring(dot + 1)).assertExists();
        }
    }

    @Test
    void aMissingClassOrMethodIsDetected() {
        assertThatThrownBy(new InstrumentedMethod("java.lang.Missing", "length")::assertExists)
                .isInstanceOf(AssertionError.class);
        assertThatThrownBy(new InstrumentedMethod("java.lang.String", "missing")::assertExists)
                .isInstanceOf(AssertionError.class);
    }
}
