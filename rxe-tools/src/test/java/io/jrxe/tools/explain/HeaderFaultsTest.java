package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Verdict;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Packets that a receiver drops for their ICRC, P_Key or IP flags. */
class HeaderFaultsTest {
    private static void clearDf(ByteBuffer ip) {
        ip.put(6, (byte) 0);
    }

    private static void swapIcrc(ByteBuffer ip) {
        ip.putInt(ip.capacity() - 4, Integer.reverseBytes(ip.getInt(ip.capacity() - 4)));
    }

    private final CaptureBuilder packets = new CaptureBuilder();

    private static Consumer<ByteBuffer> pKey(int value) {
        return ip -> ip.putChar(30, (char) value);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 0x8000, 0x8001, 0x1234})
    void aWrongPKeyIsQuoted(int value) throws IOException {
        packets.rewrite(pKey(value)).send(A_TO_B, 1).pause(400).send(A_TO_B, 2);

        assertThat(packets.verdict(Finding.WRONG_PKEY).headline()).contains("192.0.2.1 sends 0x%04x".formatted(value));
    }

    @Test
    void aWrongPKeyIsFoundInARequestToConnect() throws IOException {
        packets.rewrite(pKey(0x8001)).request(B, 1).pause(4000).request(B, 1);

        assertThat(packets.verdict(Finding.WRONG_PKEY).evidence()).startsWith("Frame 1 has P_Key 0x8001.");
    }

    @Test
    void aWrongPKeyIsFoundAfterPacketsWithTheRightOne() throws IOException {
        packets.connect(1).send(A_TO_B, 100).ack(B_TO_A, 100).rewrite(pKey(1)).sendAndExhaustRetries(A_TO_B, 101);

        assertThat(packets.verdict(Finding.WRONG_PKEY).headline()).endsWith("0x0001, but 192.0.2.2 uses 0xffff");
    }

    @Test
    void aWrongPKeyIsFoundInAcks() throws IOException {
        packets.send(A_TO_B, 1).rewrite(pKey(0)).ack(B_TO_A, 1);

        assertThat(packets.verdict(Finding.WRONG_PKEY).headline()).contains("192.0.2.2 sends 0x0000");
    }

    @ParameterizedTest
    @CsvSource({"0x8001, 0x8001", "0x0001, 0x8001", "0x7FFF, 0xFFFF"})
    void pKeysThatMatchAreNoTrouble(int requester, int responder) throws IOException {
        packets.rewrite(pKey(requester))
                .send(A_TO_B, 1)
                .rewrite(pKey(responder))
                .ack(B_TO_A, 1);

        assertThat(packets.verdict(Finding.CLEAN).evidence()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7})
    void aClearDontFragmentIsNamedWithItsSetting(int retries) throws IOException {
        packets.rewrite(HeaderFaultsTest::clearDf);
        IntStream.rangeClosed(0, retries).forEach(_ -> packets.send(A_TO_B, 1).pause(67));

        assertThat(packets.verdict(Finding.CLEAR_DF).remedy()).contains("JRXE_ACCEPT_CLEAR_DF=on");
    }

    @Test
    void aClearDontFragmentIsFoundInAcksThatAreIgnored() throws IOException {
        packets.exhaustRetries(it ->
                it.intact().send(A_TO_B, 1).rewrite(HeaderFaultsTest::clearDf).ack(B_TO_A, 1));

        assertThat(packets.verdict(Finding.CLEAR_DF).headline()).endsWith("from 192.0.2.2");
    }

    @Test
    void aClearDontFragmentThatThePeerAcceptedIsOnlyANote() throws IOException {
        packets.rewrite(HeaderFaultsTest::clearDf).send(A_TO_B, 1).intact().ack(B_TO_A, 1);
        packets.verdict(Finding.CLEAN);
        assertThat(packets.explain().notes())
                .singleElement()
                .asString()
                .startsWith("Don't Fragment is clear on 1 packet");

        packets.rewrite(HeaderFaultsTest::clearDf)
                .sendAndExhaustRetries(A_TO_B, 2)
                .verdict(Finding.PEER_GONE);
    }

    @Test
    void aFlagThatWasClearedAfterSealingBreaksTheIcrc() throws IOException {
        packets.tamper(HeaderFaultsTest::clearDf).sendAndExhaustRetries(A_TO_B, 1);

        assertThat(packets.verdict(Finding.BAD_ICRC).headline()).contains("computed it with Don't Fragment set");
    }

    @Test
    void aWrongIcrcIsQuotedWithItsMistake() throws IOException {
        byte[] file = packets.tamper(HeaderFaultsTest::swapIcrc).send(A_TO_B, 1).bytes();
        int actual = ByteBuffer.wrap(file).getInt(file.length - 4);

        Verdict verdict = packets.verdict(Finding.BAD_ICRC);
        assertThat(verdict.evidence())
                .contains("Expected ICRC 0x%08x, actual 0x%08x".formatted(Integer.reverseBytes(actual), actual));
        assertThat(verdict.toString()).contains("bytes swapped").doesNotContain("NAT");
    }

    @Test
    void anIcrcThatIsWrongOnEveryCopyOfOnePacketIsAFailure() throws IOException {
        packets.connect(1).tamper(HeaderFaultsTest::swapIcrc).sendAndExhaustRetries(A_TO_B, 100);

        assertThat(packets.verdict(Finding.BAD_ICRC).headline()).contains("every copy of PSN 100", "bytes swapped");
    }

    @Test
    void aDamagedRequestThatIsNeverReplacedHasNotRecovered() throws IOException {
        packets.send(A_TO_B, 1)
                .send(A_TO_B, 1)
                .ack(B_TO_A, 1)
                .tamper(HeaderFaultsTest::swapIcrc)
                .send(A_TO_B, 2);
        assertThat(packets.verdict(Finding.DAMAGED).evidence()).contains("Frame 4: Expected ICRC");

        packets.intact().send(A_TO_B, 2).ack(B_TO_A, 2);
        assertThat(packets.verdict(Finding.RECOVERED).evidence()).contains("bytes swapped");
    }

    @Test
    void anIcrcForAnotherIpIdIsAWarningIfThePeerAcceptsIt() throws IOException {
        packets.tamper(ip -> ip.putChar(4, (char) 77)).send(A_TO_B, 1).intact().ack(B_TO_A, 1);

        assertThat(packets.verdict(Finding.DAMAGED).toString())
                .contains("Expected ICRC", "for IP ID 0, but the header has 77")
                .doesNotContain("NAT");
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13, 15})
    void aDatagramTooShortForAnIcrcIsMalformed(int bytes) throws IOException {
        packets.tamper(ip -> ip.putChar(2, (char) (28 + bytes))).send(A_TO_B, 1);

        assertThat(packets.verdict(Finding.DAMAGED).headline()).endsWith("1 malformed or unknown packet");
    }
}
