package io.jrxe.tools.bench;

import io.jrxe.tools.json.Json;
import java.io.IOException;
import java.util.Map;

/** Writes the benchmark's result as JSON. */
final class BenchJsonReport {
    private BenchJsonReport() {}

    static String of(BenchResult result) throws IOException {
        Map<String, Object> report =
                Json.object("machine", result.machine(), "rounds", result.rounds(), "seconds", result.seconds());
        report.put(
                "figures",
                result.figures().stream().map(BenchJsonReport::figure).toList());
        report.put(
                "targets",
                result.targets().stream().map(BenchJsonReport::target).toList());
        report.put("problems", result.problems());
        var text = new StringBuilder();
        Json.write(report, text);
        return text.append('\n').toString();
    }

    private static Map<String, Object> figure(Figure figure) {
        Map<String, Object> fields =
                Json.object("name", figure.name(), "unit", figure.unit().symbol());
        fields.putAll(Json.object("median", figure.median(), "min", figure.min(), "max", figure.max()));
        fields.put("samples", figure.samples());
        fields.put("conditions", figure.conditions().label());
        return fields;
    }

    private static Map<String, Object> target(Target target) {
        Map<String, Object> fields = Json.object("figure", target.figure().name());
        if (target.baseline() != null) {
            fields.put("baseline", target.baseline().name());
        }
        fields.putAll(Json.object("relation", target.relation().symbol(), "bound", target.bound()));
        if (target.isMeasured()) {
            fields.putAll(Json.object("value", target.value(), "met", target.isMet()));
        }
        return fields;
    }
}
