package io.jrxe.tools.explain.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.zip.ZipException;

/** Reads a pcap or pcapng capture in one pass, with a fixed amount of memory. */
public final class CaptureReader {
    private final Survey survey = new Survey();
    private final Frame frame = new Frame();
    private final Dissector dissector;

    private CaptureReader(ReadOptions options, Traffic traffic) {
        dissector = new Dissector(options, survey, traffic);
    }

    /**
     * Hands the capture's traffic over. A file that is truncated or damaged is read as far as it goes.
     *
     * @throws NotACaptureException if the input is something else, or cannot carry RoCEv2
     */
    public static Survey read(InputStream stream, ReadOptions options, Traffic traffic) throws IOException {
        var reader = new CaptureReader(options, traffic);
        reader.readFrames(reader.open(new Input(stream)));
        return reader.survey;
    }

    /** Whether the stream starts like a capture, or is gzipped and so may be one. */
    public static boolean isCapture(InputStream stream) throws IOException {
        var input = new Input(stream);
        return input.isGzip() || isKnown(magic(input));
    }

    private static int magic(Input input) throws IOException {
        byte[] first = input.peek(Integer.BYTES);
        return first.length == Integer.BYTES ? ByteBuffer.wrap(first).getInt() : 0;
    }

    private static boolean isKnown(int magic) {
        return magic == Pcapng.SECTION || Pcap.startsWith(magic);
    }

    private Container open(Input raw) throws IOException {
        try {
            boolean packed = raw.isGzip();
            Input input = packed ? raw.gunzip() : raw;
            int magic = magic(input);
            if (!isKnown(magic)) {
                throw ForeignFormats.refusal(input.peek(ForeignFormats.SNIFFED_BYTES), packed);
            }
            Container container = magic == Pcapng.SECTION ? new Pcapng(input) : new Pcap(input, magic);
            survey.format = container.name() + (packed ? ", gzip" : "");
            return container;
        } catch (EOFException _) {
            throw new NotACaptureException("ends inside its header, before any packet. Copy or record it again.");
        } catch (ZipException e) {
            throw new NotACaptureException("is a damaged gzip file (" + e.getMessage() + "). Copy it again.");
        }
    }

    private void readFrames(Container container) throws IOException {
        try {
            while (container.next(frame)) {
                if (frame.number == 1) {
                    survey.startEpochNanos = frame.epochNanos;
                }
                long nanos = frame.epochNanos - survey.startEpochNanos;
                survey.durationNanos = Math.max(survey.durationNanos, nanos);
                survey.add(Tally.FRAMES, 1);
                dissector.dissect(frame, new Moment(frame.number, nanos));
            }
        } catch (EOFException _) {
            survey.damage = "truncated";
        } catch (StreamCorruptedException | ZipException e) {
            survey.damage = "damaged (" + e.getMessage() + ")";
        }
        survey.add(Tally.DROPPED_BY_CAPTURE, container.droppedFrames());
        if (survey.count(Tally.FRAMES) > 0 && survey.links().isEmpty()) {
            throw LinkType.refusal(frame.linkType);
        }
    }
}
