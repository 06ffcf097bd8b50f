package io.jrxe.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private final Properties properties = new Properties();
    private final Map<String, String> environment = new HashMap<>();

    private Settings build(Settings.Builder builder) {
        return builder.build(new SettingsText(properties, environment));
    }

    private Settings with(String variable, String value) {
        environment.put(variable, value);
        return build(Settings.builder());
    }

    @Test
    void builderBeatsPropertyWhichBeatsVariable() {
        assertThat(with("JRXE_PORT", "").port()).isEqualTo(4791);
        assertThat(with("JRXE_PORT", "1").port()).isEqualTo(1);
        properties.put("jrxe.port", "2");
        assertThat(build(Settings.builder()).port()).isEqualTo(2);
        assertThat(build(Settings.builder().port(3)).port()).isEqualTo(3);
    }

    @Test
    void everySettingHasAVariable() {
        assertThat(with("JRXE_ADDRESS", "::1").address()).contains(InetAddress.ofLiteral("::1"));
        assertThat(with("JRXE_MTU", "512").mtu()).isEqualTo(Mtu.MTU_512);
        assertThat(with("JRXE_LINK", "Netty").link()).isEqualTo(LinkKind.NETTY);
        assertThat(with("JRXE_CAPTURE", "a-%p.pcap").capture()).contains(Path.of("a-%p.pcap"));
        assertThat(with("JRXE_FAULTS", "loss=1%").faults())
                .hasToString(FaultPlan.parse("loss=1%").toString());
        assertThat(with("JRXE_LOG", "packets, calls").log())
                .containsOnly(LogTopic.ERRORS, LogTopic.PACKETS, LogTopic.CALLS);
        assertThat(with("JRXE_LOG", "off").log()).isEmpty();
        assertThat(with("JRXE_STRICT", "1").strict()).isTrue();
        assertThat(with("JRXE_NAME", "rxe_0").name()).contains("rxe_0");
        assertThat(with("JRXE_GSO", "off").gso()).isFalse();
        assertThat(with("JRXE_ACCEPT_CLEAR_DF", "true").acceptClearDf()).isTrue();
        assertThat(with("JRXE_JMX", "no").jmx()).contains(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"212992", "208k", "208KiB", "208 KB"})
    void sizesTakeUnits(String size) {
        assertThat(with("JRXE_RECEIVE_BUFFER", size).receiveBuffer()).isEqualTo(212_992);
    }

    @ParameterizedTest
    @CsvSource({
        "JRXE_ADDRESS, eth0, IP address",
        "JRXE_ADDRESS, 10.1.2, IP address",
        "JRXE_ADDRESS, 0.0.0.0, wildcard",
        "JRXE_PORT, 70000, 1 to 65535",
        "JRXE_PORT, roce, 1 to 65535",
        "JRXE_MTU, 1500, 1024",
        "JRXE_LINK, epoll, netty or linux",
        "JRXE_FAULTS, lose=1%, loss",
        "JRXE_LOG, debug, packets",
        "JRXE_STRICT, maybe, on or off",
        "JRXE_NAME, ../x, letters",
        "JRXE_RECEIVE_BUFFER, 208, 32 KiB",
        "JRXE_RECEIVE_BUFFER, 9999999999G, 256 MiB"
    })
    void aBadValueIsQuotedWithTheRemedy(String variable, String value, String remedy) {
        assertThatThrownBy(() -> with(variable, value))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(variable + "=\"" + value + "\"", remedy);
    }

    @Test
    void aBadVariableIsIgnoredWhenTheBuilderOverridesIt() {
        environment.put("JRXE_MTU", "huge");
        assertThat(build(Settings.builder().mtu(Mtu.MTU_256)).mtu()).isEqualTo(Mtu.MTU_256);
    }
}
