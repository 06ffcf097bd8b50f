package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code src/test/c/lines.c}: one binary, linked against Debian's libraries, on the kernel and on jrxe. */
@ParameterizedClass(name = "{0}")
@EnumSource(Backend.class)
class OwnProgramIT extends RunTestBase {
    OwnProgramIT(Backend backend) {
        super(backend, Addressing.ADDRESS);
    }

    @BeforeAll
    static void compile() {
        compileForEverySide("lines.c");
    }

    @ParameterizedTest
    @EnumSource
    void aServerMakesANewListenerForEachClient(Placement side) throws IOException {
        TestProgram server = start(side, side.directory() + "/lines server " + port + " 3");

        for (int number = 1; number <= 3; number++) {
            server.awaitOutput("waiting for client " + number);
            Path script = Files.writeString(side.peer().directory().resolve("client.sh"), """
                    printf 'hello\\nfrom %d\\ndisconnect\\nunsent\\n' | %s/lines client %s %d
                    """.formatted(
                            number, side.peer().directory(), side.address(), port));

            assertThat(start(side.peer(), "sh " + script).succeeds().lines())
                    .containsExactly("echo: hello", "echo: from " + number);
        }

        assertThat(server.succeeds())
                .contains("client 1 said: hello", "client 3 said: from 3")
                .doesNotContain("unsent");
    }
}
