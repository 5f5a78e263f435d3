package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;

/** The part of a long list that an address asks for, under {@code key}. */
record Paged<T>(List<T> all, int size, Address address, String key) {
    List<T> items() {
        return all.subList(first(), last());
    }

    DomContent links() {
        if (all.size() <= size) {
            return text("");
        }
        return nav(
                        iff(first() > 0, turn("Previous", page() - 1)),
                        span(String.format(Locale.ROOT, "%,d–%,d of %,d", first() + 1, last(), all.size())),
                        iff(last() < all.size(), turn("Next", page() + 1)))
                .withClass("pages");
    }

    private DomContent turn(String label, int page) {
        return a(label).withHref(address.with(key, Integer.toString(page)).href());
    }

    private int page() {
        String asked = address.get(key);
        int pages = Math.max(1, (all.size() + size - 1) / size);
        return asked.matches("[1-9]\\d{0,8}") ? Math.min(Integer.parseInt(asked), pages) : 1;
    }

    private int first() {
        return (page() - 1) * size;
    }

    private int last() {
        return Math.min(all.size(), first() + size);
    }
}
