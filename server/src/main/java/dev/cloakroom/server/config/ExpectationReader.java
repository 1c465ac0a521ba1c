package dev.cloakroom.server.config;

import dev.cloakroom.routes.policy.Expectation;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.sql.alert.ExpectationDao;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the files that inboxes expect. */
final class ExpectationReader {
    private ExpectationReader() {}

    static List<Expectation> read(YamlValue inboxes) {
        Map<ExpectationDao.Key, Expectation> all = new LinkedHashMap<>();
        inboxes.asMap().forEach((inbox, settings) -> {
            for (YamlValue entry :
                    ConfigSnapshot.childOrEmpty(settings, "expect").asList()) {
                Expectation expectation = expectation(inbox, entry);
                if (all.put(expectation.key(), expectation) != null) {
                    throw entry.error("has the same name as an earlier entry");
                }
            }
        });
        return List.copyOf(all.values());
    }

    private static Expectation expectation(String inbox, YamlValue entry) {
        YamlSection keys = entry.asSection("name", "filter", "by", "from", "days", "timeZone", "every");
        if (keys.get("by").isPresent() == keys.get("every").isPresent()) {
            throw entry.error("needs either the key by or the key every");
        }
        return new Expectation(
                new ExpectationDao.Key(inbox, keys.require("name").asName()),
                keys.get("filter")
                        .map(filter -> filter.parse(text -> new Selector(text, SelectorFields.FOR_FILTERS)))
                        .orElse(Selector.ALL),
                schedule(keys));
    }

    private static Expectation.Schedule schedule(YamlSection keys) {
        if (keys.get("every").isPresent()) {
            keys.forbid("is only for an entry with the key by", "from", "days", "timeZone");
            return new Expectation.Interval(keys.require("every").asPositiveDuration());
        }
        return new Expectation.Daily(
                keys.get("from").map(CalendarReader::time).orElse(LocalTime.MIDNIGHT),
                CalendarReader.time(keys.require("by")),
                CalendarReader.days(keys),
                CalendarReader.zone(keys).orElse(ZoneOffset.UTC));
    }
}
