package io.jrxe.tools.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.zip.ZipException;

/** Reads a pcap or pcapng capture in one pass, with a fixed amount of memory. */
public final class CaptureReader {
    private final CaptureInfo captureInfo = new CaptureInfo();
    private final CapturedFrame frame = new CapturedFrame();
    private final Dissector dissector;

    private CaptureReader(ReadOptions options, CaptureListener listener) {
        dissector = new Dissector(options, captureInfo, listener);
    }

    /**
     * Passes the capture's packets to a listener. A file that is truncated or damaged is read as far as it goes.
     *
     * @throws NotACaptureException if the input is something else, or cannot carry RoCEv2
     */
    public static CaptureInfo read(InputStream stream, ReadOptions options, CaptureListener listener)
            throws IOException {
        var reader = new CaptureReader(options, listener);
        reader.readFrames(reader.open(new CaptureInput(stream)));
        return reader.captureInfo;
    }

    /** Whether the stream starts like a capture, or is gzipped and so may be one. */
    public static boolean isCapture(InputStream stream) throws IOException {
        var input = new CaptureInput(stream);
        return input.isGzip() || isKnown(magic(input));
    }

    private static int magic(CaptureInput input) throws IOException {
        byte[] first = input.peek(Integer.BYTES);
        return first.length == Integer.BYTES ? ByteBuffer.wrap(first).getInt() : 0;
    }

    private static boolean isKnown(int magic) {
        return magic == PcapngReader.SECTION || PcapReader.startsWith(magic);
    }

    private FrameReader open(CaptureInput raw) throws IOException {
        try {
            boolean gzipped = raw.isGzip();
            CaptureInput input = gzipped ? raw.gunzip() : raw;
            int magic = magic(input);
            if (!isKnown(magic)) {
                throw ForeignFormats.notACapture(input.peek(ForeignFormats.SNIFFED_BYTES), gzipped);
            }
            FrameReader frames = magic == PcapngReader.SECTION ? new PcapngReader(input) : new PcapReader(input, magic);
            captureInfo.format = frames.name() + (gzipped ? ", gzip" : "");
            captureInfo.deviceCapture = frames.isDeviceCapture();
            return frames;
        } catch (EOFException _) {
            throw new NotACaptureException("ends inside its header, before any packet. Copy or record it again.");
        } catch (ZipException e) {
            throw new NotACaptureException("is a damaged gzip file (" + e.getMessage() + "). Copy it again.");
        }
    }

    private void readFrames(FrameReader frames) throws IOException {
        try {
            while (frames.next(frame)) {
                if (frame.number == 1) {
                    captureInfo.startEpochNanos = frame.epochNanos;
                }
                long nanos = frame.epochNanos - captureInfo.startEpochNanos;
                captureInfo.durationNanos = Math.max(captureInfo.durationNanos, nanos);
                captureInfo.add(CaptureCounter.FRAMES, 1);
                dissector.dissect(frame, new FrameTime(frame.number, nanos));
            }
        } catch (EOFException _) {
            captureInfo.damage = "truncated";
        } catch (StreamCorruptedException | ZipException e) {
            captureInfo.damage = "damaged (" + e.getMessage() + ")";
        }
        captureInfo.add(CaptureCounter.DROPPED_BY_CAPTURE, frames.droppedFrames());
        if (captureInfo.count(CaptureCounter.FRAMES) > 0 && captureInfo.links().isEmpty()) {
            throw LinkType.unsupported(frame.linkType);
        }
    }
}
