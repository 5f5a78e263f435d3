package dev.lockstep.console.pages;

import dev.lockstep.console.activity.Activity;
import java.time.Instant;

/**
 * What a page is made from.
 *
 * @param now where unfinished work ends on a timeline
 * @param options what a command needs to reach this pipeline, as shell words with a space before each
 */
public record View(Activity activity, Address address, Instant now, String options) {}
