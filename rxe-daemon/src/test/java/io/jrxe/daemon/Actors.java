package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

/** Steps that take two processes of {@code actor.c}. */
final class Actors {
    private Actors() {}

    static void connect(Program client, Program server, String address) throws Exception {
        connect(client, server, address, server.ask("listen " + address));
    }

    static void connect(Program client, Program listening, String address, String port) throws Exception {
        assertThat(client.ask("connect " + address + " " + port)).isEqualTo("ok");
        assertThat(listening.ask("accept")).isEqualTo("ok");
        assertThat(client.ask("cm-event")).isEqualTo("ESTABLISHED");
        assertThat(listening.ask("cm-event")).isEqualTo("ESTABLISHED");
    }

    static void send(Program from, Program to, String word) throws Exception {
        assertThat(from.ask("send " + word)).isEqualTo("ok");
        assertThat(to.ask("receive")).isEqualTo(word);
    }
}
