package io.jrxe.tools.perftest;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size such as {@code 100}, {@code 64K} or {@code 1M}. */
final class ByteCount implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,12})([KM]?)");

    @Override
    public Long convert(String text) {
        Matcher size = FORM.matcher(text);
        if (!size.matches()) {
            throw new TypeConversionException("'%s' is not a size such as 100, 64K or 1M.".formatted(text));
        }
        int shift = switch (size.group(2)) {
            case "K" -> 10;
            case "M" -> 20;
            default -> 0;
        };
        return Long.parseLong(size.group(1)) << shift;
    }
}
