package io.jrxe.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.replay.Recording.Frame;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Traffic in a tunnel or a remote mirror session has the same explanation as without it. */
class TunnelsTest {
    private static final Recording LOSSY = Recording.named("rping-lossy");
    private static final String MACS = "020000000002 020000000003";
    private static final String VXLAN = "c000 12b5 0000 0000 08000000 00002a00";
    private static final String ERSPAN_II = "1000 88be 00000001 10000001 00000000";
    private static final int UDP = 17;
    private static final int GRE = 47;

    /** In a header, ETH stands for the inner Ethernet header up to its EtherType. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            IP in IP               | 4  | ''
            GRE                    | 47 | 0000 0800
            GRE with all options   | 47 | b000 0800 00000000 00000007 00000001
            GRE-tap                | 47 | 2000 6558 00000007 ETH 0800
            GRE in UDP             | 17 | c000 1292 0000 0000 0000 0800
            ERSPAN I               | 47 | 0000 88be ETH 0800
            ERSPAN II, inner VLAN  | 47 | 1000 88be 00000001 10000001 00000000 ETH 8100 6064 0800
            ERSPAN III             | 47 | 1000 22eb 00000001 20000001 00000000 0000 0000 ETH 0800
            ERSPAN III, subheader  | 47 | 0000 22eb 20000001 00000000 0000 0001 0000000000000000 ETH 0800
            ERSPAN III, IP payload | 47 | 0000 22eb 20000001 00000000 0000 0800
            VXLAN                  | 17 | c000 12b5 0000 0000 08000000 00002a00 ETH 0800
            VXLAN on Linux's port  | 17 | c000 2118 0000 0000 08000000 00002a00 ETH 0800
            VXLAN-GPE              | 17 | c000 12b6 0000 0000 0c000001 00002a00
            Geneve with an option  | 17 | c000 17c1 0000 0000 0200 6558 00002a00 01020301 00000000 ETH 0800
            """)
    void everyTunnelIsOpenedOverIpv4AndIpv6(String name, int protocol, String header) throws IOException {
        Recording payloads = LOSSY.relink(1, header.replace("ETH", MACS));

        assertSameAsLossy(inIpv4(payloads, protocol));
        assertSameAsLossy(inIpv6(payloads, protocol).relink(1, MACS + "8100 0005 TYPE"));
    }

    @Test
    void eightTunnelsAreOpenedAndANinthIsNoted() throws IOException {
        Recording nested = LOSSY;
        for (int depth = 0; depth < 8; depth++) {
            nested = depth % 2 == 0 ? vxlan(nested) : erspan(nested);
        }

        assertSameAsLossy(nested);
        assertThat(vxlan(nested).explain().notes())
                .singleElement()
                .asString()
                .contains("139 frames", "more than 8 deep");
    }

    @Test
    void anFcsIsNoPartOfThePacket() throws IOException {
        assertSameAsLossy(withFcs(erspan(withFcs(LOSSY))));
    }

    @Test
    void aFrameThatTheMirrorTruncatedIsNotDamaged() throws IOException {
        Recording truncated =
                LOSSY.edit(all -> all.map(frame -> frame.with(Arrays.copyOf(frame.bytes(), frame.bytes().length - 2))));

        Explanation explanation = withFcs(erspan(truncated)).explain();

        assertThat(explanation.verdict()).isEqualTo(LOSSY.explain().verdict());
        assertThat(explanation.notes()).singleElement().asString().contains("139 packets could not be checked");
    }

    @Test
    void aSnapLengthMayEndAnywhereInTheTunnelsHeaders() throws IOException {
        Recording tunnelled = vxlan(erspan(LOSSY.edit(all -> all.limit(1))));
        for (int length = 0; length < 150; length++) {
            assertThat(tunnelled.snap(length).explain().verdict().finding()).isEqualTo(Finding.NO_ROCE);
        }
    }

    @Test
    void aPacketSeenInsideAndOutsideATunnelCountsOnce() throws IOException {
        Recording fixedIpId = Recording.named("rping-ipv6-9000");

        assertThat(fixedIpId.merge(vxlan(fixedIpId)).explain().verdict())
                .isEqualTo(fixedIpId.explain().verdict());
    }

    private static void assertSameAsLossy(Recording variant) throws IOException {
        Explanation explanation = variant.explain();
        assertThat(explanation.connections()).isEqualTo(LOSSY.explain().connections());
        assertThat(explanation.notes()).isEmpty();
    }

    private static Recording vxlan(Recording inner) {
        return inIpv4(inner.relink(1, VXLAN + MACS + "TYPE"), UDP);
    }

    private static Recording erspan(Recording inner) {
        return inIpv4(inner.relink(1, ERSPAN_II + MACS + "TYPE"), GRE);
    }

    private static Recording withFcs(Recording recording) {
        return recording.edit(all ->
                all.map(frame -> frame.with(Recording.join(frame.bytes(), new byte[] {1, 2, 3, 4}))));
    }

    private static Recording inIpv4(Recording payloads, int protocol) {
        String header = "0800 4500 0000 0000 0000 40%02x 0000 c0000201 c0000202".formatted(protocol);
        return payloads.edit(all -> all.map(frame -> wrap(frame, header, 16, 20)));
    }

    private static Recording inIpv6(Recording payloads, int protocol) {
        String header = "86dd 60000000 0000 %02x40 fd%030x fd%030x".formatted(protocol, 1, 2);
        return payloads.edit(all -> all.map(frame -> wrap(frame, header, 18, 0)));
    }

    private static Frame wrap(Frame payload, String header, int lengthOffset, int countedHeaderBytes) {
        byte[] bytes = Recording.join(HexFormat.of().parseHex((MACS + header).replace(" ", "")), payload.bytes());
        ByteBuffer.wrap(bytes).putChar(lengthOffset, (char) (countedHeaderBytes + payload.bytes().length));
        return payload.with(bytes);
    }
}
