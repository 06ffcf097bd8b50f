package io.jrxe.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;

class ReportsTest {
    private final Figure write = figure("write", 9, 6, 30, 5);
    private final Figure tcp = figure("tcp", 10);
    private final Figure absent = figure("ucx");
    private final BenchResult result = new BenchResult(
            "a machine",
            4,
            1,
            List.of(write, tcp),
            List.of(
                    new Target(write, tcp, Target.Relation.AT_LEAST, 0.75),
                    new Target(write, tcp, Target.Relation.ABOVE, 0.75),
                    new Target(write, absent, Target.Relation.BELOW, 1)),
            List.of(new Sweep("Size", List.of("1", "2", "3"), Map.of("WRITE", List.of(write, absent, tcp)))),
            Map.of("ucx", "Left out."));

    private static Figure figure(String name, double... samples) {
        var figure =
                new Figure(name, Unit.GIGABITS, name.equals("write") ? Conditions.AS_TYPED : Conditions.STEADY_STATE);
        Arrays.stream(samples).forEach(figure::add);
        return figure;
    }

    @Test
    void theTextGivesMediansSpreadsAndVerdicts() {
        var text = new StringWriter();
        BenchTextReport.print(result, new PrintWriter(text));

        assertThat(text.toString().lines().map(line -> line.replaceAll(" +", " ")))
                .containsSubsequence(
                        Conditions.AS_TYPED.heading(),
                        "write 7.50 Gb/s 5.00 to 30.0",
                        "write / tcp 0.750 >= 0.75 met",
                        "write / tcp 0.750 > 0.75 MISSED",
                        "write / ucx - < 1 not measured",
                        Conditions.STEADY_STATE.heading(),
                        "tcp 10.0 Gb/s 10.0 to 10.0",
                        "ucx: Left out.");
    }

    @Test
    void theJsonLeavesOutWhatWasNotMeasured() throws IOException {
        assertThat(BenchJsonReport.of(result).replace('"', '\''))
                .contains(
                        "'median':7.5,'min':5.0,'max':30.0,'samples':[9.0,6.0,30.0,5.0],'conditions':'as-typed'",
                        "'baseline':'tcp','relation':'>','bound':0.75,'value':0.75,'met':false}",
                        "'baseline':'ucx','relation':'\\u003c','bound':1.0}",
                        "'problems':{'ucx':'Left out.'}");
    }

    @Test
    void theChartIsXmlWithAPointForEachMeasuredFigure() throws Exception {
        byte[] svg = Chart.of(result.sweeps()).getBytes(StandardCharsets.UTF_8);
        var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(svg));

        assertThat(document.getElementsByTagName("circle").getLength()).isEqualTo(2);
    }

    @Test
    void theBaselinesResultsAreParsed() {
        assertThat(BaselineTrials.tcpGigabits("""
                        "sum_sent": { "bytes": 1, "bits_per_second": 30000000000.5 },
                        "sum_received": { "bytes": 1, "bits_per_second": 2.5e+10 }""")).isEqualTo(25);
        assertThat(BaselineTrials.udpMicros("percentile 75.000 =    3.800\npercentile 50.000 =    3.675"))
                .isEqualTo(3.675);
        assertThat(BaselineTrials.ucxMessagesPerSecond(
                        "| Test |\n   200   4.500   558.4   558.4   111.9   111.9   1790   1791\n"))
                .isEqualTo(1791);
        assertThatThrownBy(() -> BaselineTrials.udpMicros("No messages were received"))
                .hasMessageContaining("No messages were received");
    }

    @Test
    void perftestsResultsAreParsed() {
        String bandwidth =
                " #bytes  #iterations  BW peak[MB/sec]  BW average[MB/sec]  MsgRate[Mpps]\n 65536  5000  3425.07  1000.00\t\t  0.016\n";
        String latency =
                " #bytes #iterations t_min t_max t_typical t_avg t_stdev\n 2   1000   8.97  3306.69   9.91  \t  18.93  \t119.96\n";

        assertThat(StockTrials.Program.WRITE.result(bandwidth)).isEqualTo(8.388608);
        assertThat(StockTrials.Program.RATE.result(bandwidth)).isEqualTo(0.016);
        assertThat(StockTrials.Program.WRITE_LATENCY.result(latency)).isEqualTo(9.91);
        assertThat(StockTrials.Program.SEND_LATENCY.result(latency)).isEqualTo(18.93);
    }
}
