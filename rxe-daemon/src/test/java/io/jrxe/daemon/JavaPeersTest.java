package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** C programs on the daemon talk to Java programs of the same host, which have devices of their own. */
class JavaPeersTest {
    @AutoClose
    private static Host host;

    @BeforeAll
    static void createHost() throws Exception {
        host = Host.create();
    }

    @Test
    void aCClientReachesAJavaServer() throws Exception {
        try (Program java = host.start(Toolchain.java(JavaPeer.class, "127.0.0.1"));
                Program c = host.actor()) {
            assertThat(c.ask("connect 127.0.0.1 " + java.hear())).isEqualTo("ok");
            talk(c, java);
        }
    }

    @Test
    void aJavaClientReachesACServer() throws Exception {
        try (Program c = host.actor();
                Program java = host.start(Toolchain.java(JavaPeer.class, "127.0.0.1", c.ask("listen 127.0.0.1")))) {
            assertThat(c.ask("accept")).isEqualTo("ok");
            talk(c, java);
        }
    }

    private static void talk(Program c, Program java) throws Exception {
        assertThat(c.ask("cm-event")).isEqualTo("ESTABLISHED");
        assertThat(c.ask("send from-c")).isEqualTo("ok");
        assertThat(java.hear()).isEqualTo("from-c");
        assertThat(c.ask("receive")).isEqualTo("from-java");
        java.finish().succeeds();
        assertThat(c.ask("cm-event")).isEqualTo("DISCONNECTED");
        c.finish().succeedsQuietly();
    }

    @Test
    void theDaemonSharesMemoryWithAJavaDeviceUntilThatEnds() throws Exception {
        try (Program java = host.start(Toolchain.java(JavaPeer.class, "127.0.0.1"));
                Program c = host.actor()) {
            assertThat(c.ask("connect 127.0.0.1 " + java.hear())).isEqualTo("ok");
            Await.until(() -> assertThat(daemonsMappings()).contains("/dev/shm/jrxe-"));
            talk(c, java);
            Await.until(() -> assertThat(daemonsMappings()).doesNotContain("/dev/shm/jrxe-"));
        }
    }

    private static String daemonsMappings() throws IOException {
        return Files.readString(host.daemon().proc("maps"));
    }
}
