package io.jrxe.tools.peer;

import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an unsigned 64-bit number, such as {@code 17}, {@code 0x11} or {@code 64K}. */
public final class Quantity implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(?i)0x(\\p{XDigit}+)|(\\d+) ?(?:([KMG])(?:i?B)?)?");

    @Override
    public Long convert(String text) {
        Matcher parts = FORM.matcher(text.strip().replace("_", ""));
        if (parts.matches()) {
            BigInteger value =
                    parts.group(1) != null ? new BigInteger(parts.group(1), 16) : new BigInteger(parts.group(2));
            String unit = parts.group(3);
            value = value.shiftLeft(unit == null ? 0 : 10 * (1 + "KMG".indexOf(unit.toUpperCase(Locale.ROOT))));
            if (value.bitLength() <= Long.SIZE) {
                return value.longValue();
            }
        }
        throw new TypeConversionException(
                "'%s' is not a number of at most 64 bits, such as 17, 0x11 or 64K.".formatted(text));
    }
}
