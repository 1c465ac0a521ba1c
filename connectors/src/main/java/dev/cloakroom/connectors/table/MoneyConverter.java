package dev.cloakroom.connectors.table;

import java.math.BigDecimal;
import org.apache.commons.lang3.StringUtils;
import org.jdbi.v3.core.Handle;

/** Formats amounts for the server's {@code lc_monetary} locale. A German locale would read 12.50 as 1250. */
final class MoneyConverter implements ValueConverter {
    private final NumberSyntax syntax;
    private final boolean mayRound;
    private final int scale;
    private final char decimalMark;
    private final String symbol;

    /** {@code sample} is the amount 1 as the server formats it. */
    private MoneyConverter(String sample, NumberSyntax syntax, boolean mayRound) {
        this.syntax = syntax;
        this.mayRound = mayRound;
        this.scale = StringUtils.countMatches(sample, '0');
        this.decimalMark = scale == 0 ? '.' : sample.charAt(sample.indexOf('1') + 1);
        this.symbol = sample.replaceAll("\\h*1(.0+)?\\h*", "").strip();
    }

    static MoneyConverter of(Handle handle, NumberSyntax syntax, boolean mayRound) {
        return new MoneyConverter(
                handle.select("SELECT CAST(CAST(1 AS money) AS text)")
                        .mapTo(String.class)
                        .one(),
                syntax,
                mayRound);
    }

    /** An amount with the server's currency symbol is in the server's notation, unless the outlet sets another. */
    @Override
    public String convert(String text) throws BadDataException {
        String bare = text.replace(symbol, "");
        boolean isServerNotation =
                !bare.equals(text) && (syntax.decimalMark() == null || syntax.equals(NumberSyntax.POSTGRES));
        NumberSyntax notation = isServerNotation ? new NumberSyntax(decimalMark, false) : syntax;
        BigDecimal amount = NumberConverters.withScale(notation.normalize(FieldConverter.strip(bare)), scale, mayRound);
        // An exponent could make a short field a very long value.
        if (amount.unscaledValue().bitLength() >= Long.SIZE) {
            throw BadDataException.inRow("the value is out of the column's range.");
        }
        return amount.toPlainString().replace('.', decimalMark);
    }
}
