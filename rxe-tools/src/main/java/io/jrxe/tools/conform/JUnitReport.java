package io.jrxe.tools.conform;

import io.jrxe.tools.explain.analysis.TextFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** The results as the XML that CI servers read. */
final class JUnitReport {
    private final XMLStreamWriter xml;
    private final FailureFiles files;

    private JUnitReport(XMLStreamWriter xml, FailureFiles files) {
        this.xml = xml;
        this.files = files;
    }

    /** {@code lostContact} becomes a test in error, so that a run that could not test does not look green. */
    static void write(Path file, List<Result> results, Optional<String> lostContact, FailureFiles files)
            throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
            new JUnitReport(xml, files).writeSuite(results, lostContact);
            xml.close();
        } catch (XMLStreamException e) {
            throw new IOException("Cannot write %s: %s".formatted(file, e.getMessage()), e);
        }
    }

    private void writeSuite(List<Result> results, Optional<String> lostContact) throws XMLStreamException {
        int errors = lostContact.isPresent() ? 1 : 0;
        xml.writeStartDocument("UTF-8", "1.0");
        start("testsuite", "name", "jrxe conform");
        xml.writeAttribute("tests", Integer.toString(results.size() + errors));
        xml.writeAttribute("failures", count(results, Result.Failed.class));
        xml.writeAttribute("errors", Integer.toString(errors));
        xml.writeAttribute("skipped", count(results, Result.Skipped.class));
        for (Result result : results) {
            writeCase(result);
        }
        if (lostContact.isPresent()) {
            start("testcase", "classname", "conform");
            xml.writeAttribute("name", "contact");
            start("error", "message", lostContact.get());
            xml.writeEndElement();
            xml.writeEndElement();
        }
        xml.writeCharacters("\n");
        xml.writeEndDocument();
    }

    private void writeCase(Result result) throws XMLStreamException {
        String name = result.scenario().name();
        start("testcase", "classname", name.substring(0, name.indexOf('.')));
        xml.writeAttribute("name", name);
        switch (result) {
            case Result.Passed passed -> writeTime(passed.nanos());
            case Result.Skipped skipped -> {
                start("skipped", "message", skipped.reason());
                xml.writeEndElement();
            }
            case Result.Failed failed -> {
                writeTime(failed.nanos());
                start("failure", "message", failed.violation().rule().statement());
                xml.writeAttribute("type", failed.violation().rule().id());
                for (String line : TextReport.details(failed, files)) {
                    xml.writeCharacters(TextFormat.printable(line) + "\n");
                }
                xml.writeEndElement();
            }
        }
        xml.writeEndElement();
    }

    private void start(String element, String attribute, String value) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        // XML cannot hold control characters, which the output of a reset command may have.
        xml.writeAttribute(attribute, TextFormat.printable(value));
    }

    private void writeTime(long nanos) throws XMLStreamException {
        xml.writeAttribute("time", String.format(Locale.ROOT, "%.3f", nanos / 1e9));
    }

    private static String count(List<Result> results, Class<? extends Result> kind) {
        return Long.toString(results.stream().filter(kind::isInstance).count());
    }
}
