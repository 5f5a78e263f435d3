package dev.lockstep.localwarehouse.catalog;

/** The text of a view or function, with the catalog and schema that were current when it was made. */
public record Body(String text, String catalog, String schema) {}
