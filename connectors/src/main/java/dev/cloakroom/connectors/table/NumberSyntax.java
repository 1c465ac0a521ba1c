package dev.cloakroom.connectors.table;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The number format of a file: the decimal mark, the thousands separator and the sign.
 *
 * @param decimalMark null if the outlet does not set it
 * @param pointMayGroup whether {@code 1.234} is ambiguous when no decimal mark is set
 */
record NumberSyntax(@Nullable Character decimalMark, boolean pointMayGroup) {
    static final NumberSyntax POSTGRES = new NumberSyntax('.', false);

    private static final Pattern NEGATIVE = Pattern.compile("\\( ?(\\d.*?) ?\\)|(\\d.*?) ?-|\u2212(.*)");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern GROUPED =
            Pattern.compile("[-+]?[1-9]\\d{0,2}([,. '’_])(?:\\d\\d\\1)*+\\d{3}(?:\\1\\d{3})*+");

    /** Spreadsheets separate fields by semicolons in the countries where a point groups thousands. */
    static NumberSyntax of(CsvDialect dialect, char delimiter) {
        return new NumberSyntax(dialect.decimalMark(), delimiter == ';');
    }

    /** Returns the number with a leading sign, a decimal point and no groups. Other text is returned as it is. */
    String normalize(String field) throws BadDataException {
        if (StringUtils.isNumeric(field)) {
            return field;
        }
        String text = StringUtils.replaceChars(field, "\u00A0\u202F\u2009", "   ");
        Matcher negative = NEGATIVE.matcher(text);
        if (negative.matches()) {
            text = negative.replaceFirst("-$1$2$3");
        }
        if (!StringUtils.containsOnly(text, "0123456789+-eE.,'’_ ")) {
            return field;
        }
        if (decimalMark == null && isAmbiguous(text)) {
            throw BadDataException.inFile("it is unclear whether the number's decimal mark is a point or a comma."
                    + " Set the outlet's decimalMark to \".\" or \",\".");
        }
        char decimalSeparator = decimalMark == null ? '.' : decimalMark;
        String integerPart = StringUtils.substringBefore(text, decimalSeparator);
        Matcher groups = GROUPED.matcher(integerPart);
        String number = (groups.matches() ? integerPart.replace(groups.group(1), "") : integerPart)
                + text.substring(integerPart.length());
        if (number.indexOf(decimalSeparator == '.' ? ',' : '.') >= 0) {
            throw BadDataException.inFile(
                    "the value is not a number under the outlet's decimalMark, which may be wrong for the whole file.");
        }
        return number.replace(',', '.');
    }

    private boolean isAmbiguous(String text) {
        return text.indexOf(',') >= 0
                || (pointMayGroup && MAYBE_THOUSANDS.matcher(text).matches())
                || (StringUtils.countMatches(text, '.') > 1
                        && GROUPED.matcher(text).matches());
    }
}
