package io.jrxe.tools.info;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.Rxe;
import io.jrxe.tools.Invocation;
import io.jrxe.verbs.Device;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfoTest {
    @Test
    void devicesHasTheStockColumns() {
        assertThat(Invocation.run("ibv_devices").out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("    device          \t   node GUID"),
                        line -> assertThat(line).isEqualTo("    ------          \t----------------"),
                        line -> assertThat(line).matches("    jrxe\\d+ +\t[0-9a-f]{16}"));
    }

    @Test
    void devinfoHasTheStockTabs() {
        assertThat(Invocation.run("ibv_devinfo").out())
                .contains(
                        "\ttransport:\t\t\tInfiniBand (0)",
                        "\t\t\tstate:\t\t\tPORT_ACTIVE (4)",
                        "\t\t\tmax_mtu:\t\t4096 (5)")
                .containsPattern("\tnode_guid:\t\t\t([0-9a-f]{4}:){3}[0-9a-f]{4}\\R")
                .doesNotContain("GID[");
    }

    @Test
    void verboseDevinfoAddsTheDevicesLimitsAndGids() {
        try (Device device = Rxe.open()) {
            assertThat(Invocation.run("ibv_devinfo", "-v").out())
                    .contains("\tmax_qp:\t\t\t\t" + device.limits().maxQps(), "\t\t\tGID[  0]:\t\t::ffff:127.");
        }
    }

    @ParameterizedTest
    @CsvSource({"-d, mlx5_0, 'mlx5_0'' wasn''t found'", "-i, 2, only port 1"})
    void devinfoRefusesWhatDoesNotExist(String flag, String value, String message) {
        var run = Invocation.run("ibv_devinfo", flag, value);

        assertThat(run.status()).isEqualTo(255);
        assertThat(run.err()).contains(message);
    }
}
