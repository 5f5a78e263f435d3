package dev.lockstep.clickhouse.catalog;

/**
 * Literals that stand in a plan for what only the profile knows. The session fills them in. Their quotes would be
 * escaped inside a comment or any other string, so a description cannot draw the password out.
 */
public final class ProfileValue {
    public static final String USER = "'<profile user>'";
    public static final String PASSWORD = "'<profile password>'";

    /** The only statement in which they are filled in. */
    public static final String CREATE_DICTIONARY = "CREATE OR REPLACE DICTIONARY ";

    /** The session adds the profile's database_engine to a statement of these words and a name. */
    public static final String CREATE_DATABASE = "CREATE DATABASE IF NOT EXISTS ";

    private ProfileValue() {}
}
