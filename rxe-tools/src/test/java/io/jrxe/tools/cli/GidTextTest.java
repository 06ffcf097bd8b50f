package io.jrxe.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GidTextTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "::ffff:127.0.0.1",
                "::",
                "::1",
                "fd47::",
                "fd47:91::2",
                "1:0:2:3:4:5:6:7",
                "1:0:0:2::3",
                "1::2:0:0:3:4",
                "10:0:100::a0"
            })
    void writesTheShortestForm(String text) {
        assertThat(GidText.of(Gid.of(InetAddress.ofLiteral(text)))).isEqualTo(text);
    }
}
