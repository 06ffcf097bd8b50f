package io.jrxe.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultRule.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultPlanTest {
    @Test
    void textAndBuilderMakeTheSamePlan() {
        FaultPlan built = FaultPlan.builder()
                .loss(0.01)
                .burst(4)
                .duplicate(0.02)
                .reorder(0.005)
                .corrupt(0.001)
                .delay(Duration.ofMillis(2))
                .jitter(Duration.ofNanos(1500))
                .partition(Duration.ofSeconds(1), Duration.ofMillis(1500))
                .partition(Duration.ofSeconds(9))
                .rule(FaultRule.drop(Traffic.READ_RESPONSE).toQp(17).nth(3))
                .rule(FaultRule.delay(Traffic.ACK, Duration.ofMillis(5)).psn(9).nth(2, 4))
                .failCreate(3)
                .failPost(1)
                .seed(-7)
                .build();

        assertThat(FaultPlan.parse("""
                        seed=-7, Loss=1%,burst=4,duplicate=2%,reorder=.5%,corrupt=0.1%,delay=2ms,jitter=1.5us,
                        partition=1s..1.5s,partition=9s..,drop=read_response:nth=3:qp=17,
                        delay=ack:by=5ms:psn=9:nth=2..4,fail=post:nth=1,fail=create:nth=3""")).isEqualTo(built);
        assertThat(built.toBuilder().build()).isEqualTo(built).isNotEqualTo(FaultPlan.none());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "none",
                "loss=0.07%,burst=3,seed=7",
                "loss=100%",
                "delay=1500us,jitter=1ns",
                "partition=0s..1ms,partition=2s..",
                "drop=rtu,duplicate=any:nth=2..,corrupt=write:qp=0xabc:psn=0:nth=1",
                "drop=ack:from=10.0.0.1:to=[fd00:0:0:0:0:0:0:2]:nth=3",
                "duplicate=send:by=1ms,reorder=rtu,reorder=ack:by=3",
                "fail=create:nth=1,fail=create:nth=5",
                "port=down,port=up:at=1500ms,fail=qp,fail=qp:qp=0x11:at=2s,fail=device:at=3s"
            })
    void aPlanPrintsAsItWasWritten(String text) {
        assertThat(FaultPlan.parse(text)).hasToString(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            los=1%               | no fault called "los"
            loss                 | not of the form NAME=VALUE
            loss=1               | not a percentage
            loss=101%            | not a percentage
            loss=-1%             | not a percentage
            seed=2               | earlier item sets seed
            delay=5              | not a time
            delay=999999999999s  | one day
            burst=0              | at least 1
            burst=99999999999    | out of range
            partition=1s         | two dots
            partition=2s..1s     | end after it starts
            drop=1%              | not a class of packets
            drop=ack:nth=0       | upward from 1
            drop=ack:nth=5..3    | upward from 1
            drop=ack:nth=x       | not a whole number
            drop=ack:nth=1:nth=2 | twice
            drop=ack:qp=16777216 | QP number
            port=sideways        | down or up
            port=down:qp=3       | no option "qp"
            fail=device:at=soon  | not a time
            fail=qp:qp=16777216  | QP number
            fail=port            | qp or device
            drop=ack:size=3      | no option "size"
            drop=ack:by=1ms      | :by=TIME
            drop=ack:from=host   | not an IPv4 address
            drop=ack:to=fd00::2  | IPv6 address needs brackets
            reorder=ack:by=0     | At least 1 packet
            reorder=ack:by=1ms   | not a whole number
            delay=ack            | :by=TIME
            fail=poll:nth=1      | create:nth=N, post:nth=N
            """)
    void aWrongItemIsRefusedWithItsPlaceAndTheValidForms(String item, String complaint) {
        assertThatThrownBy(() -> FaultPlan.parse("seed=1," + item))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("Item 2", '"' + item + '"', complaint, "loss=1%", "sidr_rep");
    }

    @Test
    void aBuiltPlanIgnoresLaterChangesToItsBuilder() {
        FaultPlan.Builder builder = FaultPlan.builder();
        FaultPlan plan = builder.build();
        builder.loss(1).rule(FaultRule.drop(Traffic.ANY)).failPost(1);

        assertThat(plan).isEqualTo(FaultPlan.none());
    }

    @ParameterizedTest
    @ValueSource(doubles = {-0.1, 5, Double.NaN})
    void aShareOutsideZeroToOneIsRefused(double share) {
        assertThatThrownBy(() -> FaultPlan.builder().loss(share)).hasMessageContaining("from 0 to 1");
    }
}
