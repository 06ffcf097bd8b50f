package io.jrxe;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.QpControl;
import io.jrxe.engine.Engine;
import io.jrxe.engine.EngineOptions;
import io.jrxe.link.Link;
import io.jrxe.port.Port;
import io.jrxe.time.Timers;
import io.jrxe.transport.Qp;
import io.jrxe.wire.Datagram;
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
            List.of("io.jrxe.runtime..", "io.jrxe.control.."),
            List.of("io.jrxe.link.."),
            List.of("io.jrxe.host.."),
            List.of("io.jrxe.engine.."),
            List.of("io.jrxe.cm.."),
            List.of("io.jrxe.transport.."),
            List.of("io.jrxe.queue..", "io.jrxe.port.."),
            List.of("io.jrxe.memory.."),
            List.of("io.jrxe.pool..", "io.jrxe.wire..", "io.jrxe.time..", "io.jrxe.observe.."),
            List.of("io.jrxe.config.."),
            List.of("io.jrxe.verbs.."));

    private static final int ENGINE_ROW = 7;
    private static final int CONFIG_ROW = 13;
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
    void packagesFormNoCycle() {
        // The released API is left out: its Device and CmId name each other.
        slices().matching("io.jrxe.(**)")
                .should()
                .beFreeOfCycles()
                .check(CLASSES.that(not(resideInAPackage("io.jrxe.verbs.."))));
    }

    @Test
    void thePartsOfAQpDoNotDependOnIt() {
        noClasses()
                .that()
                .resideInAnyPackage("io.jrxe.transport.*..")
                .should()
                .dependOnClassesThat(belongToAnyOf(Qp.class))
                .check(CLASSES);
    }

    @Test
    void thePartsOfTheCmDoNotDependOnItsManager() {
        noClasses()
                .that()
                .resideInAPackage("io.jrxe.cm..")
                .and(not(belongToAnyOf(ConnectionManager.class)))
                .should()
                .dependOnClassesThat(belongToAnyOf(ConnectionManager.class))
                .check(CLASSES);
    }

    /** A handle takes the lock, throws at its caller and sends, none of which may happen inside the engine. */
    @Test
    void theCmReachesNoHandleNotEvenThroughItsQpControl() {
        noClasses()
                .that()
                .resideInAPackage("io.jrxe.cm..")
                .or()
                .implement(QpControl.class)
                .should()
                .dependOnClassesThat(assignableTo(AutoCloseable.class)
                        .and(resideInAPackage("io.jrxe.."))
                        .or(resideInAnyPackage("io.jrxe.device..", "io.jrxe.runtime..")))
                .check(CLASSES);
    }

    @Test
    void onlyTheEnginesConstructorReadsStrict() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Engine.class)
                .should()
                .callMethod(EngineOptions.class, "strict")
                .check(CLASSES);
    }

    @Test
    void packetsAndTimersReachTheEngineOnlyThroughItsGuard() {
        noClasses()
                .that()
                .doNotHaveSimpleName("GuardedEngine")
                .and()
                .resideOutsideOfPackage("io.jrxe.sim.virtual")
                .should()
                .callMethod(Engine.class, "receive", Datagram.class)
                .orShould()
                .callMethod(Timers.class, "fireDue", long.class)
                .orShould()
                .callMethod(Port.class, "fill", int.class)
                .check(CLASSES);
    }

    @Test
    void theProgressPolicyOnlyDecides() {
        noClasses()
                .that()
                .haveSimpleName("ProgressPolicy")
                .should()
                .dependOnClassesThat(belongToAnyOf(System.class, Thread.class, Link.class, Engine.class, Timers.class))
                .check(CLASSES);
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
