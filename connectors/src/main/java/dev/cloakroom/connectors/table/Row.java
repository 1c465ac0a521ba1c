package dev.cloakroom.connectors.table;

import java.util.BitSet;
import java.util.List;

/**
 * One row of a file.
 *
 * @param line the line on which it starts
 * @param nulls the fields that are empty and unquoted in CSV
 * @param text the row exactly as it is in the file, with its line ending
 */
record Row(long line, List<String> fields, BitSet nulls, String text) {
    boolean isBlank() {
        return isBlankFrom(0);
    }

    boolean isBlankFrom(int first) {
        for (int field = first; field < fields.size(); field++) {
            if (!fields.get(field).isBlank()) {
                return false;
            }
        }
        return true;
    }

    long filledFields() {
        return fields.stream().filter(field -> !field.isBlank()).count();
    }
}
