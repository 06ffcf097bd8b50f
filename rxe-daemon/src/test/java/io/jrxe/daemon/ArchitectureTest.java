package io.jrxe.daemon;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void packagesHaveNoCycle() {
        slices().matching("io.jrxe.(**)")
                .should()
                .beFreeOfCycles()
                .check(new ClassFileImporter().importPath("target/classes"));
    }
}
