package dev.lockstep.clickhouse.catalog;

/** A server's version, such as 25.8. */
public record Release(int year, int month) {
    public static final String QUERY = "SELECT version()";

    public static final Release OLDEST = new Release(24, 8);

    /** Refreshable views are no longer experimental, and can append and be waited for. */
    public static final Release REFRESHABLE = new Release(24, 10);

    /** The embedded engine's. What rests on behaviour that is not documented needs this one. */
    public static final Release TESTED = new Release(26, 7);

    public static Release of(String version) {
        String[] parts = version.split("\\.", -1);
        return new Release(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
    }

    public boolean before(Release other) {
        return year != other.year ? year < other.year : month < other.month;
    }

    @Override
    public String toString() {
        return year + "." + month;
    }
}
