package dev.cloakroom.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How far a reader has come. Events are read in the order of their transactions' ids, and a transaction that was still
 * running when the reader passed it is a gap, to which it comes back. So none is missed, and none holds the others up.
 * Its text is stored, and its form is fixed. An event's id is a cursor without gaps.
 */
public record Cursor(Mark front, List<Mark> gaps) {
    public static final Cursor START = new Cursor(new Mark(0, 0), List.of());

    private static final Pattern MARK = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

    /** A transaction, and the last of its events that has been read. */
    record Mark(long place, long serial) {
        @Override
        public String toString() {
            return place + "-" + serial;
        }
    }

    /** What had ended at one moment: every transaction before {@code end}, but for those that were running. */
    record Snapshot(long end, List<Long> running) {
        /** The cursor of a reader that has seen all that. */
        Cursor cursor() {
            return new Cursor(
                    new Mark(end, 0),
                    running.stream().map(place -> new Mark(place, 0)).toList());
        }
    }

    /** The events after a mark, and before a transaction. */
    record Stretch(Mark after, long end) {}

    /** Empty if the text is not what {@link #toString} writes. */
    public static Optional<Cursor> parse(String text) {
        List<Mark> marks = new ArrayList<>();
        for (String part : text.split("_", -1)) {
            Matcher numbers = MARK.matcher(part);
            if (!numbers.matches()) {
                return Optional.empty();
            }
            marks.add(new Mark(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2))));
        }
        return Optional.of(new Cursor(marks.get(0), marks.subList(1, marks.size())));
    }

    /** Where there may be events to read. */
    List<Stretch> unread(Snapshot now) {
        return Stream.concat(
                        closed(now).map(gap -> new Stretch(gap, gap.place() + 1)),
                        Stream.of(new Stretch(front, now.end())).filter(rest -> front.place() < rest.end()))
                .toList();
    }

    /** The cursor once all that was {@link #unread} has been read up to this event. */
    Cursor past(Mark event, Snapshot now) {
        boolean isInAGap = event.place() < front.place();
        Mark furthest = isInAGap ? front : event;
        List<Mark> open = new ArrayList<>(isInAGap ? List.of(event) : List.of());
        closed(now).filter(gap -> gap.place() > event.place()).forEach(open::add);
        now.cursor().gaps().stream()
                .filter(gap -> gap.place() < furthest.place())
                .forEach(open::add);
        return new Cursor(furthest, open);
    }

    @Override
    public String toString() {
        return Stream.concat(Stream.of(front), gaps.stream())
                .map(Mark::toString)
                .collect(Collectors.joining("_"));
    }

    private Stream<Mark> closed(Snapshot now) {
        return gaps.stream().filter(gap -> !now.running().contains(gap.place()));
    }
}
