package dev.cloakroom.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A reader's position in the journal. Events are read in the order of their transaction ids. A transaction that was
 * still running when the reader passed it is recorded as a gap, and is read later. So the reader misses no event, and a
 * slow transaction does not delay the others.
 *
 * <p>The text form is stored, so it must not change. An event's id is a cursor without gaps.
 *
 * @param front the furthest position that has been read
 * @param gaps the earlier transactions that have not been completely read
 */
public record Cursor(Mark front, List<Mark> gaps) {
    public static final Cursor START = new Cursor(new Mark(0, 0), List.of());

    private static final Pattern POSITION = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

    /** A transaction ({@code place}), and the serial number of the last event that was read from it. */
    record Mark(long place, long serial) {
        @Override
        public String toString() {
            return place + "-" + serial;
        }
    }

    /** The transactions that had ended at one moment: all before {@code end}, except those in {@code running}. */
    record Snapshot(long end, List<Long> running) {
        /** Returns the cursor of a reader that has read all transactions in this snapshot. */
        Cursor cursor() {
            return new Cursor(
                    new Mark(end, 0),
                    running.stream().map(place -> new Mark(place, 0)).toList());
        }
    }

    /** The events after a position and before the transaction {@code end}. */
    record Stretch(Mark after, long end) {}

    /** Parses the output of {@link #toString}. Returns empty for any other text. */
    public static Optional<Cursor> parse(String text) {
        List<Mark> positions = new ArrayList<>();
        for (String part : text.split("_", -1)) {
            Matcher numbers = POSITION.matcher(part);
            if (!numbers.matches()) {
                return Optional.empty();
            }
            positions.add(new Mark(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2))));
        }
        return Optional.of(new Cursor(positions.get(0), positions.subList(1, positions.size())));
    }

    /** Returns the ranges that may contain unread events. */
    List<Stretch> unread(Snapshot now) {
        return Stream.concat(
                        closed(now).map(gap -> new Stretch(gap, gap.place() + 1)),
                        Stream.of(new Stretch(front, now.end())).filter(rest -> front.place() < rest.end()))
                .toList();
    }

    /** Returns the cursor after the {@link #unread} ranges have been read up to and including this event. */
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
