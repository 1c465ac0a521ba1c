package dev.cloakroom.routes.outlet.table;

import java.util.List;

/** The fields of a row, and the line of the file on which it starts. */
record Row(long line, List<String> fields) {
    boolean isBlank() {
        for (String field : fields) {
            if (!field.isBlank()) {
                return false;
            }
        }
        return true;
    }
}
