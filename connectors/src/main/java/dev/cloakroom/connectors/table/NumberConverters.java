package dev.cloakroom.connectors.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/** The converters for integer, {@code numeric} and floating-point columns. */
final class NumberConverters {
    /** The limits are above the largest precision that a column can declare, and keep the arithmetic cheap. */
    private static final Pattern DECIMAL =
            Pattern.compile("[-+]?(?=\\.?\\d)\\d{0,1100}(\\.\\d{0,1100})?([eE][-+]?\\d{1,4})?");

    private static final Pattern WITH_DECIMALS = Pattern.compile("[-+]?\\d*\\.\\d*");
    private static final Pattern SPECIAL = Pattern.compile("(?i)nan|[-+]?inf(inity)?");

    private NumberConverters() {}

    /** Exponents are not accepted, because in a spreadsheet export they mean that digits were lost. */
    static ValueConverter integer(NumberSyntax syntax, boolean mayRound) {
        // In a column of whole numbers, 1.000 may mean one thousand.
        NumberSyntax strict = new NumberSyntax(syntax.decimalMark(), true);
        return text -> {
            String number = strict.normalize(text);
            return WITH_DECIMALS.matcher(number).matches()
                    ? withScale(number, 0, mayRound).toPlainString()
                    : number;
        };
    }

    static ValueConverter numeric(NumberSyntax syntax, int modifier, boolean mayRound) {
        if (modifier < 0 || mayRound) {
            return syntax::normalize;
        }
        // After an offset of 4, the low 11 bits hold the scale, which can be negative.
        int scale = (((modifier - 4) & 0x7FF) ^ 0x400) - 0x400;
        return text -> {
            String number = syntax.normalize(text);
            if (!SPECIAL.matcher(number).matches()) {
                withScale(number, scale, false);
            }
            return number;
        };
    }

    /**
     * A number counts as unchanged if the stored value has the same digits, up to the precision in the file. So 0.1 is
     * accepted.
     */
    static ValueConverter floating(NumberSyntax syntax, boolean isSingle, boolean mayRound) {
        return text -> {
            String number = syntax.normalize(text);
            if (!mayRound && !SPECIAL.matcher(number).matches() && !isStoredExactly(decimal(number), isSingle)) {
                throw ValueConverter.needsRounding("the number has more digits than a "
                        + (isSingle ? "real" : "double precision") + " column keeps");
            }
            return number;
        };
    }

    static BigDecimal withScale(String number, int scale, boolean mayRound) throws BadDataException {
        BigDecimal written = decimal(number);
        BigDecimal stored = written.setScale(scale, RoundingMode.HALF_UP);
        if (!mayRound && stored.compareTo(written) != 0) {
            throw ValueConverter.needsRounding("the number has more decimals than the column's scale of " + scale);
        }
        return stored;
    }

    private static boolean isStoredExactly(BigDecimal written, boolean isSingle) {
        double stored = isSingle ? written.floatValue() : written.doubleValue();
        if (Double.isInfinite(stored)) {
            return false;
        }
        BigDecimal printed = new BigDecimal(isSingle ? Float.toString((float) stored) : Double.toString(stored));
        return printed.compareTo(written) == 0
                || new BigDecimal(stored)
                                .round(new MathContext(
                                        written.stripTrailingZeros().precision(), RoundingMode.HALF_EVEN))
                                .compareTo(written)
                        == 0;
    }

    private static BigDecimal decimal(String number) throws BadDataException {
        if (!DECIMAL.matcher(number).matches()) {
            throw BadDataException.inRow("the value is not a number.");
        }
        return new BigDecimal(number);
    }
}
