package io.jrxe;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** From the top. A package may use only the rows below its own. */
    private static final List<List<String>> ROWS = List.of(
            List.of("io.jrxe.sim.."),
            List.of("io.jrxe"),
            List.of("io.jrxe.monitor.."),
            List.of("io.jrxe.device.."),
            List.of("io.jrxe.link.."),
            List.of("io.jrxe.engine.."),
            List.of("io.jrxe.cm.."),
            List.of("io.jrxe.transport.."),
            List.of("io.jrxe.queue.."),
            List.of("io.jrxe.memory.."),
            List.of("io.jrxe.pool..", "io.jrxe.wire..", "io.jrxe.time..", "io.jrxe.observe.."),
            List.of("io.jrxe.config.."),
            List.of("io.jrxe.verbs.."));

    private static final int ENGINE_ROW = 5;
    private static final int CONFIG_ROW = 11;
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.jrxe");

    private static String[] packages(int fromRow, int untilRow) {
        return ROWS.subList(fromRow, untilRow).stream().flatMap(List::stream).toArray(String[]::new);
    }

    @Test
    void aPackageUsesOnlyTheRowsBelowIt() {
        noClasses().should().resideOutsideOfPackages(packages(0, ROWS.size())).check(CLASSES);
        for (int row = 1; row < ROWS.size(); row++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(row, row + 1))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(0, row))
                    .check(CLASSES);
        }
    }

    @Test
    void theEngineHasNoSocketThreadClockOrUnseededRandomness() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(ENGINE_ROW, CONFIG_ROW))
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.nio\\.channels\\..*|java\\.net\\.\\w*Socket|io\\.netty\\..*|java\\.util\\.concurrent\\.(?!TimeUnit).*|java\\.time\\.(Clock|Instant)|java\\.(util\\.|security\\.Secure)Random")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Math.class, "random")
                .orShould()
                .callMethod(Thread.class, "start")
                .orShould()
                .callConstructor(SplittableRandom.class)
                .check(CLASSES);
    }
}
