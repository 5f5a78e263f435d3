package dev.lockstep.cli.show;

import dev.lockstep.events.Outcome;

/** How a piece of text looks on a terminal. */
public enum Style {
    PLAIN("0"),
    BOLD("1"),
    FAINT("2"),
    RED("31"),
    GREEN("32"),
    YELLOW("33"),
    MAGENTA("35");

    private final String code;

    Style(String code) {
        this.code = code;
    }

    static Style of(Outcome outcome) {
        return switch (outcome) {
            case CREATED, ADOPTED, REFRESHED -> GREEN;
            case ALTERED, REBUILT -> YELLOW;
            case DROPPED, FAILED -> RED;
            case HELD -> MAGENTA;
            case UNCHANGED, SKIPPED -> FAINT;
        };
    }

    String paint(String text) {
        return this == PLAIN ? text : "\u001b[" + code + "m" + text + "\u001b[0m";
    }
}
