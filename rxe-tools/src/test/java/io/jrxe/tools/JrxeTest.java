package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JrxeTest {
    static Stream<String> subcommands() {
        return Subcommand.all().stream().map(Subcommand::name);
    }

    @ParameterizedTest
    @MethodSource("subcommands")
    void everySubcommandIsListedDocumentedAndHasHelp(String name) throws IOException {
        assertThat(Invocation.run("--help").out()).contains("  " + name + " ");
        assertThat(Files.readString(Path.of("../docs/commands.md"))).contains("`" + name + "`");

        var help = Invocation.run(name, "--help");
        assertThat(help.status()).isZero();
        assertThat(help.out()).contains("Usage: jrxe " + name, "--help");
    }

    @ParameterizedTest
    @MethodSource("subcommands")
    void aWrongFlagIsRefusedByName(String name) {
        var run = Invocation.run(name, "--no-such-flag");

        assertThat(run.status()).isNotZero();
        assertThat(run.err())
                .contains("jrxe " + name + ":", "jrxe " + name + " --help")
                .containsAnyOf("--no-such-flag", "Missing required");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void anUnsupportedStockFlagIsRefusedAsSuch() {
        var run = Invocation.run("ib_write_bw", "--use_hugepages");

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains("The stock flag --use_hugepages is not supported", "jrxe run -- ib_write_bw");
    }

    @Test
    void anUnknownSubcommandIsNamed() {
        var run = Invocation.run("rpong");

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("'rpong'", "jrxe --help");
    }

    @Test
    void noArgumentsGiveTheHelpAsAnError() {
        var run = Invocation.run();

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).isEqualTo(Invocation.run("--help").out());
    }

    @Test
    void theVersionNamesJavaToo() {
        assertThat(Invocation.run("--version").out())
                .startsWith("jrxe ")
                .contains(Runtime.version().toString());
    }

    @Test
    void aBadSettingIsQuotedWithoutAStackTrace() throws IOException {
        try (var run = Invocation.fork(Map.of("JRXE_MTU", "1500"), "ibv_devices")) {
            assertThat(run.status()).isEqualTo(255);
            assertThat(run.err())
                    .startsWith("jrxe ibv_devices: ")
                    .contains("JRXE_MTU", "1500")
                    .hasLineCount(1);
        }
    }

    @Test
    void exceptionsWithoutAUsefulMessageAreGivenOne() {
        assertThat(FailureMessages.describe(new UncheckedIOException(new NoSuchFileException("a.pcap"))))
                .startsWith("a.pcap does not exist");
        assertThat(FailureMessages.describe(new OutOfMemoryError("Java heap space")))
                .contains("-Xmx");
        assertThat(FailureMessages.describe(new NullPointerException())).contains("bug in jrxe", "jrxe.stackTrace");
    }
}
