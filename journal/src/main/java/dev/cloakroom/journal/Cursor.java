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
public record Cursor(Position front, List<Position> gaps) {
    public static final Cursor START = new Cursor(new Position(0, 0), List.of());

    private static final Pattern POSITION = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

    /** A transaction ({@code place}), and the serial number of the last event that was read from it. */
    record Position(long place, long serial) {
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
                    new Position(end, 0),
                    running.stream().map(place -> new Position(place, 0)).toList());
        }
    }

    /** The events after a position and before the transaction {@code end}. */
    record UnreadRange(Position after, long end) {}

    /** Parses the output of {@link #toString}. Returns empty for any other text. */
    public static Optional<Cursor> parse(String text) {
        List<Position> positions = new ArrayList<>();
        for (String part : text.split("_", -1)) {
            Matcher numbers = POSITION.matcher(part);
            if (!numbers.matches()) {
                return Optional.empty();
            }
            positions.add(new Position(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2))));
        }
        return Optional.of(new Cursor(positions.get(0), positions.subList(1, positions.size())));
    }

    /** Returns the ranges that may contain unread events. */
    List<UnreadRange> unreadRanges(Snapshot now) {
        return Stream.concat(
                        endedGaps(now).map(gap -> new UnreadRange(gap, gap.place() + 1)),
                        Stream.of(new UnreadRange(front, now.end())).filter(rest -> front.place() < rest.end()))
                .toList();
    }

    /** Returns the cursor after the {@link #unreadRanges} ranges have been read up to and including this event. */
    Cursor advanceTo(Position event, Snapshot now) {
        boolean isInAGap = event.place() < front.place();
        Position furthest = isInAGap ? front : event;
        List<Position> open = new ArrayList<>(isInAGap ? List.of(event) : List.of());
        endedGaps(now).filter(gap -> gap.place() > event.place()).forEach(open::add);
        now.cursor().gaps().stream()
                .filter(gap -> gap.place() < furthest.place())
                .forEach(open::add);
        return new Cursor(furthest, open);
    }

    @Override
    public String toString() {
        return Stream.concat(Stream.of(front), gaps.stream())
                .map(Position::toString)
                .collect(Collectors.joining("_"));
    }

    private Stream<Position> endedGaps(Snapshot now) {
        return gaps.stream().filter(gap -> !now.running().contains(gap.place()));
    }
}
