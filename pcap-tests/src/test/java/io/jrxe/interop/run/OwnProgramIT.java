package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code src/test/c/lines.c}: one binary, linked against Debian's libraries, on the kernel and on jrxe. */
class OwnProgramIT {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @BeforeAll
    static void compile() {
        for (Path directory : List.of(Guest.SHARE, ReleaseLayout.HOME)) {
            HostNamespace.run(
                    "cc",
                    "-Wall",
                    "-Werror",
                    "-o",
                    directory + "/lines",
                    "src/test/c/lines.c",
                    "-lrdmacm",
                    "-libverbs");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aServerMakesANewListenerForEachClient(Placement side) throws IOException {
        int port = KernelLab.nextPort();
        TestProgram server = side.start(lab, directory(side) + "/lines server " + port + " 3");

        for (int number = 1; number <= 3; number++) {
            server.awaitOutput("waiting for client " + number);
            Path script = Files.writeString(directory(side.peer()).resolve("client.sh"), """
                    printf 'hello\\nfrom %d\\ndisconnect\\nunsent\\n' | %s/lines client %s %d
                    """.formatted(
                            number, directory(side.peer()), side.address(), port));

            assertThat(side.peer().start(lab, "sh " + script).succeeds().lines())
                    .containsExactly("echo: hello", "echo: from " + number);
        }

        assertThat(server.succeeds())
                .contains("client 1 said: hello", "client 3 said: from 3")
                .doesNotContain("unsent");
    }

    private static Path directory(Placement side) {
        return side == Placement.KERNEL ? Guest.SHARE : ReleaseLayout.HOME;
    }
}
